package io.gluepublisher.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.aws.priming.MemoryAws;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.TimeSource;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.impl.bootstrap.HttpServer;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;

/** S3 and Glue on a loopback port, about as slow to answer as AWS's. */
final class SlowAws implements AutoCloseable {
  private static final Duration S3_LATENCY = Duration.ofMillis(20);
  private static final Duration GLUE_LATENCY = Duration.ofMillis(50);

  final MemoryAws memory = new MemoryAws();
  final AtomicInteger calls = new AtomicInteger();
  private final HttpServer server = MemoryAws.serverFor(this::handle).create();

  SlowAws() throws IOException {
    server.start();
  }

  private void handle(ClassicHttpRequest request, ClassicHttpResponse reply, HttpContext context)
      throws IOException {
    calls.incrementAndGet();
    TimeSource.SYSTEM.sleep(request.containsHeader("X-Amz-Target") ? GLUE_LATENCY : S3_LATENCY);
    // PyIceberg uploads each file as one part, which is stored as the whole object.
    if (request.getMethod().equals("POST") && request.getPath().contains("?upload")) {
      String name = request.getPath().contains("uploadId") ? "Complete" : "Initiate";
      reply.setEntity(
          new StringEntity(
              "<%1$sMultipartUploadResult><UploadId>1</UploadId><ETag>1</ETag></%1$sMultipartUploadResult>"
                  .formatted(name)));
    } else {
      memory.handle(request, reply, context);
    }
  }

  /** A process that has none of the caller's AWS settings, and reaches only this server. */
  ProcessBuilder process(List<String> command) {
    ProcessBuilder process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    process
        .environment()
        .keySet()
        .removeIf(name -> name.matches("(?i)(AWS|GLUE_PUBLISHER)_.*|.*_proxy"));
    process
        .environment()
        .putAll(
            Map.of(
                "AWS_ENDPOINT_URL",
                "http://" + MemoryAws.HOST + ":" + server.getLocalPort(),
                "AWS_ACCESS_KEY_ID",
                "test",
                "AWS_SECRET_ACCESS_KEY",
                "test",
                "AWS_REGION",
                "us-east-1",
                "AWS_DEFAULT_REGION",
                "us-east-1",
                "AWS_CONFIG_FILE",
                "/dev/null",
                "AWS_SHARED_CREDENTIALS_FILE",
                "/dev/null",
                "AWS_EC2_METADATA_DISABLED",
                "true"));
    return process;
  }

  /** The tables of a database, each with the number of its partitions. */
  List<Integer> partitionsIn(String database) {
    ObjectNode request = Json.object().put("DatabaseName", database);
    return memory
        .glue("GetTables", request)
        .orElseThrow()
        .get("TableList")
        .valueStream()
        .map(
            table ->
                memory
                    .glue("GetPartitions", request.deepCopy().set("TableName", table.get("Name")))
                    .orElseThrow()
                    .get("Partitions")
                    .size())
        .toList();
  }

  @Override
  public void close() {
    server.close(CloseMode.IMMEDIATE);
  }
}
