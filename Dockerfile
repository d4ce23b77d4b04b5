# One image for the server and the workers. It is not built or run in CI.
FROM python:3.12-slim

RUN useradd --create-home --uid 10001 nightschool
COPY pyproject.toml README.md LICENSE /tmp/nightschool/
COPY src /tmp/nightschool/src
RUN pip install --no-cache-dir "/tmp/nightschool[postgres,openai,anthropic]" && rm -r /tmp/nightschool

USER 10001
WORKDIR /home/nightschool
# This downloads the embedding model, so that a container needs no network but its database.
RUN nightschool doctor --db /tmp/check/check.db && rm -r /tmp/check

ENTRYPOINT ["nightschool"]
CMD ["worker"]
