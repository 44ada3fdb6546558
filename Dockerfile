# The guard's server. Mount a folder with guard.yaml at /etc/belay, and a volume at /var/lib/belay.
FROM denoland/deno:2.9.6
ENV DENO_DIR=/var/cache/belay DENO_NO_UPDATE_CHECK=1
WORKDIR /opt/belay
COPY . .
RUN deno install --frozen --entrypoint scenarios/cli/main.ts
RUN mkdir -p /var/lib/belay && chown -R deno:deno /var/lib/belay /var/cache/belay
USER deno
VOLUME /var/lib/belay
EXPOSE 8080
ENTRYPOINT ["deno", "run", "--frozen", "--cached-only", "--v8-flags=--no-allocation-site-pretenuring,--no-memory-reducer", "--allow-read", "--allow-write", "--allow-env", "--allow-net", "/opt/belay/scenarios/cli/main.ts"]
CMD ["serve", "/etc/belay/guard.yaml", "--host=0.0.0.0", "--store=/var/lib/belay/guard.sqlite"]
