"""Reading variants: VCF files, alignments, tables of alleles or copies, and unitigs.

`read_variants.py` is the entry point, and `formats.py` recognises the files. Each reader gives a
`VariantSet`.
"""
