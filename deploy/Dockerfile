# Build from the top of the repository: docker build --file deploy/Dockerfile --tag kbportal .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml requirements.txt README.md ./
COPY kbportal kbportal
COPY governance governance
COPY retrieval retrieval
COPY templates templates
COPY static static
RUN python -m venv /opt/kbportal \
    && /opt/kbportal/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.11-slim-bookworm
COPY --from=build /opt/kbportal /opt/kbportal
ENV PATH=/opt/kbportal/bin:$PATH KB_DATA_DIR=/data HF_HOME=/models PYTHONUNBUFFERED=1
RUN useradd --create-home --uid 1000 kbportal \
    && install --directory --owner kbportal --mode 700 /data /models
USER kbportal
# The default model is part of the image, so a container needs no way out to the internet.
RUN python -c "from retrieval.index.embedding import Embedder; Embedder()"
VOLUME /data
EXPOSE 8000
CMD ["kbportal", "serve", "--host", "0.0.0.0"]
