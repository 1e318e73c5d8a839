# From the top of the clone: docker build -f deploy/Dockerfile -t solrace .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/solrace && /opt/solrace/bin/pip install --no-cache-dir '/source[ssh,postgres]'

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin solrace \
    && install -d -o solrace -g solrace -m 700 /data
COPY --from=build /opt/solrace /opt/solrace
ENV PATH=/opt/solrace/bin:$PATH HOME=/data SOLRACE_HOST=0.0.0.0 SOLRACE_DATA=/data
USER 10001
VOLUME /data
EXPOSE 7654
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7654/healthz', timeout=5)"]
ENTRYPOINT ["solrace"]
CMD ["serve"]
