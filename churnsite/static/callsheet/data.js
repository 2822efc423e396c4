// The drop zone: it sends files as soon as they are chosen, unless they are past the limit.

for (const zone of document.querySelectorAll(".drop")) {
  const input = zone.querySelector("input[type=file]");
  const label = zone.querySelector("label");
  const invitation = label.textContent;
  for (const name of ["dragenter", "dragleave", "drop"]) {
    zone.addEventListener(name, () => zone.classList.toggle("over", name === "dragenter"));
  }
  input.addEventListener("change", () => {
    const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
    if (bytes > Number(input.dataset.mostBytes) || input.files.length > 100) {
      label.textContent = "That is past the limit. Zip the files, or send fewer at once.";
      input.value = "";
    } else if (input.files.length) {
      label.textContent = `Sending ${Math.ceil(bytes / 2 ** 20)} MB…`;
      zone.submit();
    }
  });
  window.addEventListener("pageshow", () => {
    label.textContent = invitation;
    input.value = "";
  });
}
