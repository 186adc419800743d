package io.gluepublisher.aws.priming;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.net.URIBuilder;
import org.jspecify.annotations.Nullable;

/** As much of one S3 bucket as a publish needs. It checks nothing. */
final class MemoryBucket {
  static final String NAME = "priming";

  private static final String LISTED =
      "<Contents><Key>%s</Key><LastModified>2026-01-01T00:00:00.000Z</LastModified><ETag>&quot;1&quot;</ETag><Size>%s</Size><StorageClass>STANDARD</StorageClass></Contents>";

  private static final Pattern DELETED = Pattern.compile("<Key>(.*?)</Key>");

  /** With a custom endpoint, the bucket's name is in the path. */
  private static final Pattern BEFORE_KEY = Pattern.compile("^.*?/" + NAME + "/?|^/");

  private static final int PAGE = 1000;

  private final NavigableMap<String, byte[]> objects = new ConcurrentSkipListMap<>();

  void put(String key, byte[] bytes) {
    objects.put(key, bytes);
  }

  void answer(ClassicHttpRequest request, byte[] body, ClassicHttpResponse reply) {
    URIBuilder uri = new URIBuilder(URI.create(request.getPath()));
    String key = BEFORE_KEY.matcher(requireNonNullElse(uri.getPath(), "")).replaceFirst("");
    Map<String, String> query = new HashMap<>();
    uri.getQueryParams()
        .forEach(each -> query.put(each.getName(), requireNonNullElse(each.getValue(), "")));
    reply.setHeader("ETag", "\"1\"");
    if (request.getMethod().equals("PUT")) {
      put(key, request.containsHeader("x-amz-decoded-content-length") ? unchunked(body) : body);
    } else if (query.containsKey("delete")) {
      DELETED
          .matcher(new String(body, UTF_8))
          .results()
          .forEach(found -> objects.remove(found.group(1)));
      reply.setEntity(new StringEntity("<DeleteResult/>"));
    } else if (query.containsKey("prefix")) {
      reply.setEntity(
          new StringEntity(
              page(
                  query.get("prefix"),
                  query.getOrDefault(
                      "continuation-token", query.getOrDefault("start-after", "")))));
    } else {
      read(objects.get(key), request.getFirstHeader("Range"), reply);
    }
  }

  private String page(String prefix, String after) {
    Iterator<Map.Entry<String, byte[]>> rest =
        objects
            .tailMap(Collections.max(List.of(prefix, after)), false)
            .headMap(prefix + Character.MAX_VALUE)
            .entrySet()
            .iterator();
    StringBuilder page = new StringBuilder("<ListBucketResult><EncodingType>url</EncodingType>");
    String last = "";
    for (int n = 0; n < PAGE && rest.hasNext(); n++) {
      Map.Entry<String, byte[]> object = rest.next();
      last = object.getKey();
      page.append(LISTED.formatted(last, object.getValue().length));
    }
    if (rest.hasNext()) {
      page.append("<NextContinuationToken>" + last + "</NextContinuationToken>");
    }
    return page + "<IsTruncated>" + rest.hasNext() + "</IsTruncated></ListBucketResult>";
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
