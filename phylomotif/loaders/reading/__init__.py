"""The machinery that the readers of all formats share.

A `source.Source` is a file with the user's options for reading it. `text` decodes it into lines,
`delimited` or `workbook` splits it into rows of cells, and `table` finds the header. `column_roles`
and `ambiguous_columns` help a reader to decide what each column is.
"""
