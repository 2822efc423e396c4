"""What customers and their account managers wrote: read by a lexicon, then by a learnt model."""
