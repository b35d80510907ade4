"""The exchange of linear programs and best responses, and what it returns."""
