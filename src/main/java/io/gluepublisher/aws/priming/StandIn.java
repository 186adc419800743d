package io.gluepublisher.aws.priming;

import io.gluepublisher.aws.clients.ClientFactory;
import io.gluepublisher.aws.clients.HttpPool;
import io.gluepublisher.aws.clients.SdkClientFactory;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Map;
import javax.net.ssl.TrustManager;
import org.apache.hc.core5.http.impl.bootstrap.HttpServer;
import org.apache.hc.core5.io.CloseMode;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;

/**
 * Serves a {@link MemoryAws} over TLS on a loopback port. Its clients are the real ones, with dummy
 * credentials, and every request of theirs goes to that port. Closing it leaves no connection.
 */
public final class StandIn implements SdkHttpClient {
  private final HttpServer server;
  private final SdkHttpClient http;
  private final SdkClientFactory clients =
      new SdkClientFactory(
          Map.of("AWS_REGION", "us-east-1"),
          timeout -> this,
          () ->
              StaticCredentialsProvider.create(
                  AwsSessionCredentials.create("none", "none", "none")));

  public StandIn(MemoryAws aws) throws GeneralSecurityException, IOException {
    LoopbackCertificate certificate = new LoopbackCertificate();
    TrustManager[] trusted = certificate.forClient();
    ProxyConfiguration noProxy =
        ProxyConfiguration.builder()
            .useSystemPropertyValues(false)
            .useEnvironmentVariableValues(false)
            .build();
    http =
        HttpPool.apache(Duration.ofSeconds(10))
            .proxyConfiguration(noProxy)
            .tlsTrustManagersProvider(() -> trusted)
            .build();
    server = MemoryAws.serverFor(aws).setSslContext(certificate.forServer()).create();
    server.start();
  }

  public ClientFactory clients() {
    return clients;
  }

  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest call) {
    return http.prepareRequest(
        HttpExecuteRequest.builder()
            .request(
                call.httpRequest()
                    .copy(
                        request ->
                            request
                                .protocol("https")
                                .host(MemoryAws.HOST)
                                .port(server.getLocalPort())))
            .contentStreamProvider(call.contentStreamProvider().orElse(null))
            .build());
  }

  @Override
  public void close() {
    clients.close();
    http.close();
    server.close(CloseMode.IMMEDIATE);
  }
}
