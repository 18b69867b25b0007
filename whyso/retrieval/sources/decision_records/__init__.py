"""Decision records in Markdown, such as those in MADR's or Nygard's form."""
