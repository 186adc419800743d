package io.gluepublisher.aws.priming;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Optional;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.impl.bootstrap.ServerBootstrap;
import org.apache.hc.core5.http.io.HttpRequestHandler;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.http.protocol.HttpContext;

/** Answers S3's, Glue's and EventBridge's requests from memory. */
public final class MemoryAws implements HttpRequestHandler {
  public static final String BUCKET = "s3://" + MemoryBucket.NAME + "/";
  public static final String HOST = "127.0.0.1";

  private final MemoryBucket bucket = new MemoryBucket();
  private final MemoryCatalog catalog = new MemoryCatalog();

  /** A server on a free loopback port. */
  public static ServerBootstrap serverFor(HttpRequestHandler handler) throws IOException {
    // With no name, the server would ask DNS for the machine's.
    return ServerBootstrap.bootstrap()
        .setLocalAddress(InetAddress.getAllByName(HOST)[0])
        .setCanonicalHostName(HOST)
        .setSocketConfig(SocketConfig.custom().setTcpNoDelay(true).setBacklogSize(256).build())
        .setRequestRouter((request, context) -> handler);
  }

  /** Stores an object, and gives its URI. */
  public String put(String key, byte[] bytes) {
    bucket.put(key, bytes);
    return BUCKET + key;
  }

  /** Glue's reply; empty if the database or the table does not exist. */
  public Optional<JsonNode> glue(String operation, JsonNode request) {
    return catalog.answer(operation, request);
  }

  @Override
  public void handle(ClassicHttpRequest request, ClassicHttpResponse reply, HttpContext context)
      throws IOException {
    byte[] body =
        request.getEntity() == null ? new byte[0] : EntityUtils.toByteArray(request.getEntity());
    Header target = request.getFirstHeader("X-Amz-Target");
    if (target == null) {
      bucket.answer(request, body, reply);
      return;
    }
    try {
      Optional<JsonNode> found =
          glue(target.getValue().replaceFirst(".*\\.", ""), Json.parse(body));
      reply.setCode(found.isPresent() ? 200 : 400);
      reply.setEntity(
          new StringEntity(
              found.map(Json::text).orElse("{\"__type\": \"EntityNotFoundException\"}")));
    } catch (Json.Malformed e) {
      throw new IOException(e);
    }
  }
}
