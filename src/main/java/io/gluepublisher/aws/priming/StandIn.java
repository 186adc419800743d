package io.gluepublisher.aws.priming;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.aws.clients.ClientFactory;
import io.gluepublisher.aws.clients.HttpPool;
import io.gluepublisher.aws.clients.SdkClientFactory;
import io.gluepublisher.common.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.TrustManager;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.impl.bootstrap.HttpServer;
import org.apache.hc.core5.http.impl.bootstrap.ServerBootstrap;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.io.CloseMode;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;

/**
 * S3, Glue and EventBridge in memory, behind TLS on a loopback port. Its clients are the real ones,
 * with dummy credentials, and every request of theirs goes to that port. Closing it leaves no
 * connection.
 */
public final class StandIn implements SdkHttpClient {
  public static final String BUCKET = "s3://" + MemoryBucket.NAME + "/";

  private static final String HOST = "127.0.0.1";

  private final MemoryBucket bucket = new MemoryBucket();
  private final MemoryCatalog catalog = new MemoryCatalog();
  private final HttpServer server;
  private final SdkHttpClient http;

  public StandIn() throws GeneralSecurityException, IOException {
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
    server =
        ServerBootstrap.bootstrap()
            .setLocalAddress(InetAddress.getByName(HOST))
            .setCanonicalHostName(HOST)
            .setSocketConfig(SocketConfig.custom().setTcpNoDelay(true).setBacklogSize(256).build())
            .setSslContext(certificate.forServer())
            .setRequestRouter((any, unused) -> (request, reply, context) -> answer(request, reply))
            .create();
    server.start();
  }

  public ClientFactory clients() {
    return new SdkClientFactory(
        Map.of("AWS_REGION", "us-east-1"),
        timeout -> this,
        () ->
            StaticCredentialsProvider.create(AwsSessionCredentials.create("none", "none", "none")));
  }

  /** Stores an object, and gives its URI. */
  public String put(String key, byte[] bytes) {
    bucket.put(key, bytes);
    return BUCKET + key;
  }

  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest call) {
    return http.prepareRequest(
        HttpExecuteRequest.builder()
            .request(
                call.httpRequest()
                    .copy(
                        request ->
                            request.protocol("https").host(HOST).port(server.getLocalPort())))
            .contentStreamProvider(call.contentStreamProvider().orElse(null))
            .build());
  }

  private void answer(ClassicHttpRequest request, ClassicHttpResponse reply) throws IOException {
    byte[] body =
        request.getEntity() == null ? new byte[0] : EntityUtils.toByteArray(request.getEntity());
    Header target = request.getFirstHeader("X-Amz-Target");
    if (target == null) {
      bucket.answer(request, body, reply);
      return;
    }
    try {
      Optional<JsonNode> found =
          catalog.answer(target.getValue().replaceFirst(".*\\.", ""), Json.parse(body));
      reply.setCode(found.isPresent() ? 200 : 400);
      reply.setEntity(
          new StringEntity(
              found.map(Json::text).orElse("{\"__type\": \"EntityNotFoundException\"}")));
    } catch (Json.Malformed e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() {
    http.close();
    server.close(CloseMode.IMMEDIATE);
  }
}
