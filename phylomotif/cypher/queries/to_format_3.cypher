// The migration from format 2 to format 3, which adds variants and changes nothing that exists.
// schema.py creates the new indexes.
