package io.gluepublisher.aws.priming;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.Lists;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.SizeStatistics;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** An export to publish from a {@link MemoryAws}. */
public record SampleExport(MemoryAws aws, String folder, ArrayNode tables) {
  private static final int ROWS = 100;

  public SampleExport(MemoryAws aws, String folder) {
    this(aws, folder, Json.array(List.of()));
  }

  /**
   * Adds a table that has this file so many times, each in a partition of its own if it has a key.
   */
  public SampleExport table(String name, @Nullable String key, int files, byte[] file) {
    tables.addObject().put("schema", "sales").put("table", name);
    for (int n = 0; n < files; n++) {
      String partition = key == null ? "" : key + "=" + n + "/";
      aws.put(folder + "/sales/" + name + "/" + partition + n + ".parquet", file);
    }
    return this;
  }

  /** Stores the manifest, with a value for each token of a name pattern, and gives its URI. */
  public String store(Instant exportedAt) {
    ObjectNode manifest =
        Json.object()
            .put("manifest_version", 1)
            .put("exported_at", exportedAt.toString())
            .put("database", "shop")
            .put("sub_path", "daily")
            .set("tables", tables);
    return aws.put(folder + "/_manifest.json", Json.text(manifest).getBytes(UTF_8));
  }

  /** S3's event for an object, as EventBridge delivers it. */
  public static ObjectNode eventOf(String uri) {
    ObjectNode event = Json.object().put("source", "aws.s3").put("detail-type", "Object Created");
    ObjectNode detail = event.putObject("detail");
    detail.putObject("bucket").put("name", MemoryBucket.NAME);
    detail.putObject("object").put("key", uri.substring(MemoryAws.BUCKET.length()));
    return event;
  }

  /** A footer with no data, whose columns have the commonest types in turn. */
  public static byte[] parquet(int columns, int rowGroups) {
    List<SchemaElement> leaves =
        IntStream.range(0, columns).mapToObj(SampleExport::column).toList();
    RowGroup group = new RowGroup(leaves.stream().map(SampleExport::chunk).toList(), 0, ROWS);
    FileMetaData footer =
        new FileMetaData(
                2,
                Lists.concat(List.of(new SchemaElement("schema").setNum_children(columns)), leaves),
                (long) ROWS * rowGroups,
                Collections.nCopies(rowGroups, group))
            .setCreated_by("glue-publisher")
            .setColumn_orders(
                Collections.nCopies(columns, ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      Util.writeFileMetaData(footer, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    byte[] magic = "PAR1".getBytes(UTF_8);
    return ByteBuffer.allocate(bytes.size() + 12)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(magic)
        .put(bytes.toByteArray())
        .putInt(bytes.size())
        .put(magic)
        .array();
  }

  private static SchemaElement column(int n) {
    SchemaElement column =
        new SchemaElement("column_" + n)
            .setRepetition_type(FieldRepetitionType.OPTIONAL)
            .setType(Type.INT64);
    return switch (n % 6) {
      case 1 -> column.setType(Type.DOUBLE);
      case 2 ->
          column
              .setType(Type.BYTE_ARRAY)
              .setConverted_type(ConvertedType.UTF8)
              .setLogicalType(LogicalType.STRING(new StringType()));
      case 3 -> column.setType(Type.INT32).setConverted_type(ConvertedType.DATE);
      case 4 -> column.setLogicalType(LogicalType.DECIMAL(new DecimalType(2, 18)));
      case 5 ->
          column.setLogicalType(
              LogicalType.TIMESTAMP(new TimestampType(false, TimeUnit.MICROS(new MicroSeconds()))));
      default -> column;
    };
  }

  private static ColumnChunk chunk(SchemaElement column) {
    byte[] bound = new byte[column.type == Type.INT32 ? 4 : 8];
    ColumnMetaData data =
        new ColumnMetaData(
                column.type,
                List.of(Encoding.PLAIN, Encoding.RLE),
                List.of(column.name),
                CompressionCodec.SNAPPY,
                ROWS,
                0,
                0,
                4)
            .setStatistics(
                new Statistics().setNull_count(0).setMin_value(bound).setMax_value(bound))
            .setEncoding_stats(
                List.of(new PageEncodingStats(PageType.DATA_PAGE, Encoding.PLAIN, 1)))
            .setSize_statistics(
                new SizeStatistics().setDefinition_level_histogram(List.of(0L, (long) ROWS)));
    return new ColumnChunk(4).setMeta_data(data);
  }

  /** The events of a stream's files, as SQS delivers them. */
  public static ObjectNode batchOf(List<String> files) {
    ObjectNode batch = Json.object();
    files.forEach(
        uri ->
            batch
                .withArrayProperty("Records")
                .addObject()
                .put("eventSource", "aws:sqs")
                .put("messageId", uri)
                .put("body", Json.text(eventOf(uri))));
    return batch;
  }
}
