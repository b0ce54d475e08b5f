FROM python:3.15-slim AS build
COPY . /source
RUN python -m venv /opt/promptjury \
    && /opt/promptjury/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.15-slim
COPY --from=build /opt/promptjury /opt/promptjury
RUN useradd --create-home --uid 1000 jury && install -d -o jury /data
USER jury
ENV PATH=/opt/promptjury/bin:$PATH PYTHONUNBUFFERED=1
# With no PROMPTJURY_DATABASE_URL, the SQLite files are here.
WORKDIR /data
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=15s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 3000); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["promptjury"]
CMD ["serve", "--host", "0.0.0.0", "--port", "3000"]
