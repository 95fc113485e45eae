# The command line. Build from the project's root: docker build -f docker/Dockerfile .
FROM python:3.12-slim
COPY pyproject.toml README.md LICENSE /source/
COPY phylomotif /source/phylomotif
RUN apt-get update && apt-get install -y --no-install-recommends mmseqs2 \
    && rm -r /var/lib/apt/lists
RUN pip install --no-cache-dir "/source[assemblies,dask]" && rm -r /source
# The container may run as any user, so caches go to a folder that all can write.
ENV HOME=/cache PHYLOMOTIF_CACHE=/cache/phylomotif NUMBA_CACHE_DIR=/cache/numba
RUN mkdir -m 1777 /cache
USER 1000:1000
WORKDIR /data
ENTRYPOINT ["phylomotif"]
CMD ["--help"]
