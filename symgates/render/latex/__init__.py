"""What all LaTeX shares: the spelling of names and terms, their widths, and the document around them."""
