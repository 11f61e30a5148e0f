FROM python:3.14-slim
RUN useradd --create-home bookrec && install -d -o bookrec /data /shared
WORKDIR /app
COPY . .
RUN pip install --no-cache-dir --constraint requirements.txt .
USER bookrec
ENV BOOKREC_DATA_DIR=/data NUMBA_CACHE_DIR=/data/compiled
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["bookrec"]
CMD ["serve", "--host", "0.0.0.0"]
