FROM python:3.11-slim-bookworm AS build
WORKDIR /source
ENV UV_PROJECT_ENVIRONMENT=/opt/lab UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
COPY pyproject.toml uv.lock ./
COPY scripts/install_uv.py scripts/
RUN python scripts/install_uv.py /usr/local/bin/uv && uv sync --locked --no-dev --no-install-project
COPY . .
RUN uv sync --locked --no-dev --no-editable

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap curl gcc git libc6-dev make openssh-client valgrind \
    && rm -rf /var/lib/apt/lists/*
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home lab && install --directory --owner lab /var/lib/lab /secrets/shared /secrets/web
# The checkout belongs to another user. Not every version of git takes this from its command line.
RUN git config --system safe.directory /checkout
COPY --from=build /opt/lab /opt/lab
COPY scripts/write_secrets.py /opt/scripts/
ENV PATH=/opt/lab/bin:$PATH PYTHONUNBUFFERED=1
USER lab
WORKDIR /var/lib/lab
