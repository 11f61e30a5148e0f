# chardetng-py has a wheel only for x86 Linux. Elsewhere it is compiled, and its build fetches Rust
# and uses this larger image's linker.
FROM python:3.14 AS wheels
COPY requirements.txt .
RUN pip wheel --no-cache-dir --wheel-dir /wheels --constraint requirements.txt chardetng-py

FROM python:3.14-slim
RUN useradd --create-home bookrec && install -d -o bookrec /backups /data /shared
WORKDIR /app
COPY --from=wheels /wheels /wheels
COPY . .
RUN pip install --no-cache-dir --constraint requirements.txt /wheels/*.whl .
USER bookrec
ENV BOOKREC_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["bookrec"]
CMD ["serve", "--host", "0.0.0.0"]
