package io.gluepublisher.aws.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.aws.glue.GlueCatalog;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.Json;
import io.gluepublisher.config.Settings;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;

/**
 * The real SDK clients on an HTTP client that answers from memory, as if S3 had one small export. A
 * publish through them loads and compiles the code before SnapStart takes its snapshot, with no
 * call to AWS.
 */
public final class PrimingClients implements ClientFactory, SdkHttpClient {
  public static final String MANIFEST = "s3://priming/_manifest.json";

  private static final int PARTITIONS = 40;
  private static final String MANIFEST_BODY =
      """
      {"manifest_version": 1, "exported_at": "2026-01-01T00:00:00Z",
       "tables": [{"schema": "s", "table": "t"}]}\
      """;
  private static final String LISTING =
      """
      <ListBucketResult><EncodingType>url</EncodingType><IsTruncated>false</IsTruncated>\
      %s</ListBucketResult>\
      """;
  private static final String LISTED_FILE =
      """
      <Contents><Key>s/t/d=%s/a</Key><Size>%s</Size><ETag>1</ETag>\
      <LastModified>2026-01-01T00:00:00Z</LastModified></Contents>\
      """;

  private final byte[] file = parquet();
  private final S3ServiceClient s3;
  private final ServiceClient<GlueClient> glue;
  private @Nullable ObjectNode table;

  public PrimingClients() {
    AwsCredentialsProvider dummy =
        StaticCredentialsProvider.create(AwsSessionCredentials.create("none", "none", "none"));

    s3 = S3ServiceClient.of(dummy, Region.US_EAST_1, this);
    glue = ServiceClient.glue(dummy, Region.US_EAST_1, this);
    // Loads the Apache client's and TLS's classes, and leaves no pool behind.
    HttpPool.apache(HttpPool.SOCKET_TIMEOUT).close();
  }

  @Override
  public Clients open(Settings settings, Deadline deadline) {
    table = null;
    GlueCatalog catalog = new GlueCatalog(glue.client(), glue.caller(deadline), null);
    return new Clients(
        s3.storage(deadline),
        catalog,
        null,
        null,
        () -> {
          throw new IllegalStateException("priming adds no tags");
        },
        Optional::empty);
  }

  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
    return new ExecutableHttpRequest() {
      @Override
      public HttpExecuteResponse call() throws IOException {
        Optional<String> operation = request.httpRequest().firstMatchingHeader("X-Amz-Target");
        return operation.isPresent()
            ? asGlue(
                operation.get(),
                request.contentStreamProvider().orElseThrow().newStream().readAllBytes())
            : asS3(request.httpRequest());
      }

      @Override
      public void abort() {}
    };
  }

  private HttpExecuteResponse asS3(SdkHttpRequest request) {
    if (request.rawQueryParameters().containsKey("list-type")) {
      String files =
          IntStream.range(0, PARTITIONS)
              .mapToObj(n -> LISTED_FILE.formatted(n, file.length))
              .collect(joining());
      return reply(200, LISTING.formatted(files));
    }
    return request.firstMatchingHeader("Range").isPresent()
        ? reply(206, file)
        : reply(200, MANIFEST_BODY);
  }

  private HttpExecuteResponse asGlue(String operation, byte[] body) throws IOException {
    if (operation.endsWith("GetTable")) {
      return table == null
          ? reply(400, "{\"__type\": \"EntityNotFoundException\"}")
          : reply(200, Json.text(Json.object().set("Table", table)));
    }
    try {
      if (Json.parse(body).get("TableInput") instanceof ObjectNode written) {
        table = written.put("VersionId", "0");
      }
      return reply(200, "{}");
    } catch (Json.Malformed e) {
      throw new IOException(e);
    }
  }

  private static HttpExecuteResponse reply(int status, String body) {
    return reply(status, body.getBytes(UTF_8));
  }

  private static HttpExecuteResponse reply(int status, byte[] body) {
    SdkHttpResponse response =
        SdkHttpResponse.builder()
            .statusCode(status)
            .putHeader("Content-Length", Integer.toString(body.length))
            .putHeader("Content-Range", "bytes 0-" + (body.length - 1) + "/" + body.length)
            .putHeader("ETag", "1")
            .putHeader("Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT")
            .build();
    return HttpExecuteResponse.builder()
        .response(response)
        .responseBody(AbortableInputStream.create(new ByteArrayInputStream(body)))
        .build();
  }

  private static byte[] parquet() {
    SchemaElement column =
        new SchemaElement("id")
            .setType(org.apache.parquet.format.Type.INT64)
            .setRepetition_type(FieldRepetitionType.OPTIONAL);
    ByteArrayOutputStream footer = new ByteArrayOutputStream();
    try {
      Util.writeFileMetaData(
          new FileMetaData(
              1, List.of(new SchemaElement("schema").setNum_children(1), column), 0, List.of()),
          footer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    byte[] magic = "PAR1".getBytes(UTF_8);
    return ByteBuffer.allocate(footer.size() + 12)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(magic)
        .put(footer.toByteArray())
        .putInt(footer.size())
        .put(magic)
        .array();
  }

  @Override
  public void close() {}
}
