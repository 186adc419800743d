package io.gluepublisher.fuzz;

import static io.gluepublisher.fuzz.FuzzTarget.codedOrDone;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.table.state.HistoryEntry;
import io.gluepublisher.table.state.StateCodec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * A document that a publish stores. Each input takes its place in a real table, which is then used.
 */
@SuppressWarnings("ImmutableEnumChecker") // The lists are unmodifiable.
enum StoredDocument {
  HISTORY("hive", "symlink") {
    @Override
    byte[] read(PublisherFixture lake) {
      return lake.table(TABLE).parameters().get(StateCodec.HISTORY).getBytes(UTF_8);
    }

    @Override
    void write(PublisherFixture lake, byte[] content) {
      storeHistory(lake, new String(content, UTF_8));
    }
  },

  /** The last export's undo record, inside its gzip. */
  UNDO("hive", "symlink", "iceberg") {
    @Override
    byte[] read(PublisherFixture lake) {
      return gunzip(Base64.getDecoder().decode(lastUndo(lake)));
    }

    @Override
    void write(PublisherFixture lake, byte[] content) {
      storeHistory(
          lake,
          lake.table(TABLE)
              .parameters()
              .get(StateCodec.HISTORY)
              .replace(lastUndo(lake), Base64.getEncoder().encodeToString(gzip(content))));
    }
  },

  LEDGER("iceberg") {
    @Override
    byte[] read(PublisherFixture lake) {
      return lake.s3.bytes(metadata(lake, ".ledger.json")).orElseThrow();
    }

    @Override
    void write(PublisherFixture lake, byte[] content) {
      lake.s3.put(metadata(lake, ".ledger.json"), content);
    }
  },

  /** The table property that names the file index's segments. */
  INDEX("iceberg") {
    @Override
    void publish(PublisherFixture lake) {
      Stream.of("z", "y", "x", "w")
          .forEach(
              folder -> lake.publish(lake.export(folder, TABLE).mode("append").files("d=3/a")));
      lake.export("late", TABLE).mode("append").files("d=1/a").store();
      lake.publish(lake.export("b", TABLE).mode("append").files("d=3/a"));
    }

    @Override
    byte[] read(PublisherFixture lake) {
      return tableMetadata(lake).get("properties").get(INDEX_PROPERTY).asText().getBytes(UTF_8);
    }

    @Override
    void write(PublisherFixture lake, byte[] content) {
      JsonNode table = tableMetadata(lake);
      table.withObjectProperty("properties").put(INDEX_PROPERTY, new String(content, UTF_8));
      lake.s3.put(lake.table(TABLE).parameters().get("metadata_location"), table.toString());
    }
  },

  INDEX_SEGMENT("iceberg") {
    @Override
    void publish(PublisherFixture lake) {
      INDEX.publish(lake);
    }

    @Override
    byte[] read(PublisherFixture lake) {
      return lake.s3.bytes(metadata(lake, ".index")).orElseThrow();
    }

    @Override
    void write(PublisherFixture lake, byte[] content) {
      lake.s3.put(metadata(lake, ".index"), content);
    }
  },

  /** A segment of a folder's footers, inside its gzip. */
  FOOTERS("hive", "iceberg") {
    @Override
    void publish(PublisherFixture lake) {
      IntStream.range(0, 16).forEach(n -> lake.s3.put(FOLDER + "d=1/" + n, WIDE));
      lake.invoke(Json.object().put("location", FOLDER));
    }

    @Override
    byte[] read(PublisherFixture lake) {
      return gunzip(lake.s3.bytes(metadata(lake, ".gz")).orElseThrow());
    }

    @Override
    void write(PublisherFixture lake, byte[] content) {
      lake.s3.put(metadata(lake, ".gz"), gzip(content));
    }

    @Override
    void use(PublisherFixture lake) {
      // A table converts the statistics only of files that are new to it, so the catalog is empty.
      PublisherFixture other = new PublisherFixture();
      other.environment.putAll(lake.environment);
      Stream.concat(lake.s3.uris(FOLDER).stream(), Stream.of(metadata(lake, ".gz")))
          .forEach(uri -> other.s3.put(uri, lake.s3.bytes(uri).orElseThrow()));
      other.invoke(Json.object().put("location", FOLDER));
    }
  };

  private static final String TABLE = "s.t";
  private static final String INDEX_PROPERTY = StateCodec.PREFIX + "file_index";
  private static final String FOLDER = "s3://lake/s/t/";
  private static final String LATE = "s3://lake/late/_manifest.json";
  private static final byte[] WIDE =
      DuckParquet.of(
          "SELECT 1::BIGINT AS id, 'x' AS note, 1.25 AS price, true AS paid, DATE '2025-01-02' AS day");

  private final List<String> formats;

  StoredDocument(String... formats) {
    this.formats = List.of(formats);
  }

  abstract byte[] read(PublisherFixture lake);

  abstract void write(PublisherFixture lake, byte[] content);

  void publish(PublisherFixture lake) {
    lake.publish(lake.export("a", TABLE).files("d=1/a", "d=2/a"));
    lake.export("late", TABLE).files("d=1/a").store();
    lake.publish(
        lake.export("b", TABLE)
            .mode("append")
            .with("description: 'New', partition_indexes: [['d']]")
            .file("d=3/a", WIDE));
  }

  void use(PublisherFixture lake) {
    codedOrDone(() -> lake.rollBack(TABLE, null, "dry_run: true"));
    codedOrDone(() -> lake.publish(LATE, "dry_run: true"));
    codedOrDone(() -> lake.publish("s3://lake/b/_manifest.json", "force: true"));
    codedOrDone(() -> lake.publish(lake.export("c", TABLE).mode("append").files("d=3/b")));
    codedOrDone(() -> lake.rollBack(TABLE, "s3://lake/b/_manifest.json", ""));
    codedOrDone(() -> lake.publish(LATE));
  }

  /** The first byte picks the table's format. */
  void parse(byte[] input) {
    if (input.length > 0) {
      PublisherFixture lake = lakeOf(formats.get(Math.floorMod(input[0], formats.size())));
      write(lake, Arrays.copyOfRange(input, 1, input.length));
      use(lake);
    }
  }

  List<byte[]> seeds() {
    List<byte[]> seeds = new ArrayList<>();
    for (String format : formats) {
      byte[] content = read(lakeOf(format));
      seeds.add(
          ByteBuffer.allocate(1 + content.length).put((byte) seeds.size()).put(content).array());
    }
    return seeds;
  }

  PublisherFixture lakeOf(String format) {
    PublisherFixture lake = new PublisherFixture();
    lake.environment.putAll(
        Map.of(
            "GLUE_PUBLISHER_TABLE_FORMAT",
            format,
            "GLUE_PUBLISHER_METADATA_LOCATION",
            "s3://lake/meta/"));
    publish(lake);
    return lake;
  }

  private static String metadata(PublisherFixture lake, String suffix) {
    return lake.s3.uris("s3://lake/meta/").stream()
        .filter(uri -> uri.endsWith(suffix))
        .findFirst()
        .orElseThrow();
  }

  private static JsonNode tableMetadata(PublisherFixture lake) {
    try {
      return Json.parse(
          lake.s3.bytes(lake.table(TABLE).parameters().get("metadata_location")).orElseThrow());
    } catch (Json.Malformed e) {
      throw new AssertionError(e);
    }
  }

  private static String lastUndo(PublisherFixture lake) {
    List<HistoryEntry.Undo> records = lake.published(TABLE).history().undoRecords();
    return records.get(records.size() - 1).inline();
  }

  private static void storeHistory(PublisherFixture lake, String text) {
    Map<String, String> parameters = new HashMap<>(lake.table(TABLE).parameters());
    parameters.put(StateCodec.HISTORY, text);
    lake.edit(TABLE, table -> table.parameters(parameters));
  }

  private static byte[] gzip(byte[] content) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static byte[] gunzip(byte[] bytes) {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
