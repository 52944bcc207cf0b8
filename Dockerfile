FROM python:3.12-slim-bookworm AS build

RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev
COPY . /src
# A wheel for any platform would mean that the engines were not compiled.
RUN pip wheel --no-deps --wheel-dir /wheel /src && ls /wheel/*linux*.whl

FROM python:3.12-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

COPY --from=build /wheel /src/constraints.txt /src/
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src/*.whl \
    && rm -rf /src \
    && useradd --system --uid 10001 arena \
    && install --directory --owner arena --mode 700 /data

USER arena
WORKDIR /data
ENV ARENA_DATA=/data
EXPOSE 8000
CMD ["arena", "serve", "--host", "0.0.0.0", "--port", "8000"]
