"""Readers that turn users' files into checked tables, arrays and genomes.

Nothing here touches the database. The functions in `api/load/` call these readers, and then store
what they return. A reader refuses input that it might misread, and names the file and the line.

The folders hold the readers, by what they read:

genomes/
    The genes of each genome: GFF3, GenBank, FASTA, gene tables and functional annotations.
matrices/
    Profiles, which are the copies of each gene family in each organism: matrices, long tables,
    pangenome tables, resistance reports and BLAST hits.
traits/
    Sheets of phenotypes.
annotations/
    What describes organisms and families: metadata, trees, definitions and GO terms.
networks/
    Links between proteins or between families, mostly from STRING.
reading/
    What all readers share: opening files, decoding text, and finding a table's header and columns.

The modules beside the folders decide what a file is, and which organism it belongs to:

formats.py
    The list of the formats of genomes and of profiles. Start there to add a format.
input_kinds.py
    Whether the inputs of `analyse` are genomes or profiles.
samples.py, sample_sheet.py, file_names.py
    Which files belong to which organism, from a sample sheet or else from the files' names.
organism_names.py
    Renaming organisms, and reporting names that differ between files.
"""
