package io.gluepublisher.aws.clients;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;

/**
 * A pool of connections that all identities share. Setting up TLS is slow in a cold JVM, so it runs
 * while the SDK's clients are built.
 */
public record HttpPool(CompletableFuture<SdkHttpClient> pool) implements SdkHttpClient {
  static final Duration SOCKET_TIMEOUT = Duration.ofSeconds(10);

  /** Glue can work for many seconds on a batch before it answers. */
  static final Duration GLUE_TIMEOUT = Duration.ofSeconds(30);

  /** More than there are threads, so no request waits; both pools fit in Lambda's 1,024 files. */
  private static final int MAX_CONNECTIONS = 256;

  /**
   * Checked against the wall clock when a connection is taken from the pool, so it also works after
   * Lambda has frozen the process, and needs no reaper thread.
   */
  private static final Duration MAX_IDLE = Duration.ofSeconds(4);

  private static final Map<Duration, SdkHttpClient> POOLS = new ConcurrentHashMap<>();

  static SdkHttpClient with(Duration socketTimeout) {
    return POOLS.computeIfAbsent(
        socketTimeout,
        timeout ->
            new HttpPool(
                CompletableFuture.supplyAsync(
                    () -> apache(timeout).build(),
                    work -> new Thread(work, "glue-publisher-http").start())));
  }

  public static Apache5HttpClient.Builder apache(Duration socketTimeout) {
    return Apache5HttpClient.builder()
        .maxConnections(MAX_CONNECTIONS)
        .connectionTimeout(Duration.ofSeconds(5))
        .socketTimeout(socketTimeout)
        .connectionMaxIdleTime(MAX_IDLE)
        .useIdleConnectionReaper(false)
        .expectContinueEnabled(false);
  }

  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
    return pool.join().prepareRequest(request);
  }

  @Override
  public void close() {}
}
