FROM python:3.14-slim
RUN useradd --create-home bookrec && install -d -o bookrec /backups /data /shared
WORKDIR /app
COPY . .
RUN pip install --no-cache-dir --constraint requirements.txt .
USER bookrec
ENV BOOKREC_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["bookrec"]
CMD ["serve", "--host", "0.0.0.0"]
