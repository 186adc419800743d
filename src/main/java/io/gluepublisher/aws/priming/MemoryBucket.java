package io.gluepublisher.aws.priming;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.NameValuePair;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.net.URIBuilder;
import org.jspecify.annotations.Nullable;

/** As much of one S3 bucket as a publish of the sample export needs. It deletes nothing. */
final class MemoryBucket {
  static final String NAME = "priming";

  private static final String LISTED =
      "<Contents><Key>%s</Key><LastModified>2026-01-01T00:00:00.000Z</LastModified><ETag>&quot;1&quot;</ETag><Size>%s</Size><StorageClass>STANDARD</StorageClass></Contents>";

  private final NavigableMap<String, byte[]> objects = new ConcurrentSkipListMap<>();

  void put(String key, byte[] bytes) {
    objects.put(key, bytes);
  }

  void answer(ClassicHttpRequest request, byte[] body, ClassicHttpResponse reply) {
    URIBuilder uri = new URIBuilder(URI.create(request.getPath()));
    // With a custom endpoint, the bucket's name is in the path.
    String key = requireNonNullElse(uri.getPath(), "").replaceFirst("^.*?/" + NAME + "/?|^/", "");
    NameValuePair prefix = uri.getFirstQueryParam("prefix");
    reply.setHeader("ETag", "\"1\"");
    if (request.getMethod().equals("PUT")) {
      put(key, request.containsHeader("x-amz-decoded-content-length") ? unchunked(body) : body);
    } else if (request.getMethod().equals("POST")) {
      reply.setEntity(new StringEntity("<DeleteResult/>"));
    } else if (prefix != null) {
      reply.setEntity(new StringEntity(listing(prefix.getValue())));
    } else {
      read(objects.get(key), request.getFirstHeader("Range"), reply);
    }
  }

  /** All on one page. */
  private String listing(String prefix) {
    return objects.subMap(prefix, prefix + Character.MAX_VALUE).entrySet().stream()
        .map(object -> LISTED.formatted(object.getKey(), object.getValue().length))
        .collect(
            joining(
                "",
                "<ListBucketResult><EncodingType>url</EncodingType><IsTruncated>false</IsTruncated>",
                "</ListBucketResult>"));
  }

  private static void read(
      byte @Nullable [] object, @Nullable Header range, ClassicHttpResponse reply) {
    if (object == null) {
      reply.setCode(404);
      reply.setEntity(new StringEntity("<Error><Code>NoSuchKey</Code></Error>"));
      return;
    }
    int from = 0;
    int last = object.length - 1;
    if (range != null) {
      String[] ends = range.getValue().substring("bytes=".length()).split("-", 2);
      int number = Integer.parseInt(ends[1]);
      from = ends[0].isEmpty() ? Math.max(0, object.length - number) : Integer.parseInt(ends[0]);
      last = ends[0].isEmpty() ? last : Math.min(last, number);
      reply.setCode(206);
      reply.setHeader("Content-Range", "bytes " + from + "-" + last + "/" + object.length);
    }
    reply.setHeader("Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT");
    reply.setEntity(new ByteArrayEntity(object, from, last + 1 - from, ContentType.DEFAULT_BINARY));
  }

  /** The SDK sends an upload in chunks, each after a line that starts with its length. */
  private static byte[] unchunked(byte[] body) {
    String text = new String(body, ISO_8859_1);
    Matcher line = Pattern.compile("\\G(?:\r\n)?(\\p{XDigit}+).*\r\n").matcher(text);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int at = 0; line.find(at); ) {
      int length = Integer.parseInt(line.group(1), 16);
      if (length == 0) {
        break;
      }
      bytes.write(body, line.end(), length);
      at = line.end() + length;
    }
    return bytes.toByteArray();
  }
}
