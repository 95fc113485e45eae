"""Reading genomes gene by gene, from annotations, sequences and lists of genes.

`read_genomes.py` is the entry point. It finds the files (`file_search.py`), chooses the best file
of each genome (`genome_files.py`), reads that file with the module of its format, and gives the
genes their families. The formats are listed in `phylomotif/loaders/formats.py`.

Four kinds of file are told apart throughout this package:

annotation
    One genome's genes with their coordinates or their sequences: GFF3, GenBank, EMBL or FASTA.
    An assembly without genes counts too, since its genes are called as it is read.
search
    The families that a database search gave to one genome's genes: eggNOG-mapper or KofamScan.
gene list
    A table with both the genes and their families: a gene table, DRAM, ptt, or NCBI's COG table.
family table
    The families of the genes in many annotations: a pangenome table, or a table of clusters.
"""
