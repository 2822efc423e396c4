"""How every form is drawn: `{{ form }}`, or `{{ form.name.as_field_group }}` for one field."""

from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting


class DateInput(forms.DateInput):
    input_type = "date"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%d")


class StyledField(forms.BoundField):
    def build_widget_attrs(self, attrs: Any, widget: Any = None) -> Any:
        widget = widget or self.field.widget
        if isinstance(widget, forms.CheckboxInput):
            style = "form-check-input"
        elif isinstance(widget, forms.RadioSelect):
            style = "choices"
        else:
            style = "form-select" if isinstance(widget, forms.Select) else "form-control"
        return {**super().build_widget_attrs(attrs, widget), "class": style}


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
    bound_field_class = StyledField
