"""Remake phylomotif/server/jars.txt: the server's jars and their SHA-256. Needs Maven."""

import hashlib
import subprocess
import tempfile
from pathlib import Path

from phylomotif.server.distribution import BROWSER_VERSION, JAR_LIST, VERSION

POM = f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>phylomotif</groupId><artifactId>pin</artifactId><version>1</version><dependencies>
<dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId>
<version>{VERSION}</version></dependency>
<dependency><groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId>
<version>{BROWSER_VERSION}</version></dependency></dependencies></project>"""

MAVEN = """mvn --quiet --batch-mode --strict-checksums dependency:copy-dependencies
-DincludeScope=runtime -Dmdep.useRepositoryLayout=true -DoutputDirectory=jars"""

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "pom.xml").write_text(POM)
    subprocess.run(MAVEN.split(), cwd=folder, check=True)
    root = Path(folder, "jars")
    JAR_LIST.write_text(
        "".join(
            f"{jar.relative_to(root)} {hashlib.sha256(jar.read_bytes()).hexdigest()}\n"
            for jar in sorted(root.rglob("*.jar"))
        )
    )
