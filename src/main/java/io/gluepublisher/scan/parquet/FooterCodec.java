package io.gluepublisher.scan.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.schema.rules.Rule;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/**
 * Stores what was read of many footers in one gzipped object. It only saves work, so an object that
 * is damaged, or of another version or other settings, is taken for empty.
 *
 * @param settings a digest of the settings that decide what is read
 */
public record FooterCodec(FileSchemas schemas, String settings) {
  /** Change it when the layout changes, or what a footer's traits or statistics include. */
  private static final String FORMAT = "glue-publisher footers 2";

  /** One file as it was when its footer was read. */
  public record Entry(S3Uri uri, String etag, long size, Footer footer) {}

  /** What many files have in common is written once, where it is first used. */
  private record Shape(
      FileSchemas.Parsed schema, String codec, List<String> columns, FooterTraits traits) {}

  private static final class FastGzip extends GZIPOutputStream {
    FastGzip(OutputStream out) throws IOException {
      super(out);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }

  public byte[] encode(List<Entry> entries) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new FastGzip(bytes)))) {
      out.writeUTF(FORMAT);
      out.writeUTF(settings);
      out.writeInt(entries.size());
      List<Shape> shapes = new ArrayList<>();
      for (Entry entry : entries) {
        Footer footer = entry.footer;
        writeShape(
            new Shape(
                schemas.of(footer), footer.codec(), footer.statistics().columns(), footer.traits()),
            shapes,
            out);
        out.writeUTF(entry.uri.bucket());
        out.writeUTF(entry.uri.key());
        out.writeUTF(entry.etag);
        out.writeLong(entry.size);
        out.writeLong(footer.rows());
        writeBytes(footer.statistics().bytes(), out);
        writeMap(footer.keyColumns(), out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  @SuppressWarnings("ReferenceEquality") // Equal schemas are one instance, and can be large.
  private static void writeShape(Shape shape, List<Shape> written, DataOutputStream out)
      throws IOException {
    int at = written.size() - 1;
    while (at >= 0
        && !(written.get(at).schema == shape.schema
            && written.get(at).codec.equals(shape.codec)
            && written.get(at).columns.equals(shape.columns)
            && written.get(at).traits == shape.traits)) {
      at--;
    }
    out.writeInt(at);
    if (at < 0) {
      written.add(shape);
      ByteArrayOutputStream thrift = new ByteArrayOutputStream();
      // Thrift cannot write an annotation that it could not read. The traits keep what it meant.
      List<SchemaElement> elements =
          shape.schema.elements().stream()
              .map(
                  each ->
                      each.isSetLogicalType() && each.logicalType.getSetField() == null
                          ? withoutLogicalType(each)
                          : each)
              .toList();
      Util.writeFileMetaData(new FileMetaData(1, elements, 0, List.of()), thrift);
      writeBytes(thrift.toByteArray(), out);
      out.writeUTF(shape.codec);
      writeTexts(shape.columns, out);
      writeTraits(shape.traits, out);
    }
  }

  private static SchemaElement withoutLogicalType(SchemaElement element) {
    SchemaElement copy = new SchemaElement();
    for (SchemaElement._Fields field : SchemaElement._Fields.values()) {
      if (field != SchemaElement._Fields.LOGICAL_TYPE && element.isSet(field)) {
        copy.setFieldValue(field, element.getFieldValue(field));
      }
    }
    return copy;
  }

  private static void writeTraits(FooterTraits traits, DataOutputStream out) throws IOException {
    writeMap(traits.file(), out);
    out.writeInt(traits.columns().size());
    for (Map.Entry<Integer, Set<Rule>> column : traits.columns().entrySet()) {
      out.writeInt(column.getKey());
      writeTexts(column.getValue().stream().map(Rule::name).toList(), out);
    }
    out.writeUTF(traits.nullFolder().name());
  }

  private static void writeMap(Map<?, String> map, DataOutputStream out) throws IOException {
    writeTexts(
        map.entrySet().stream()
            .flatMap(entry -> Stream.of(entry.getKey().toString(), entry.getValue()))
            .toList(),
        out);
  }

  private static void writeTexts(List<String> texts, DataOutputStream out) throws IOException {
    out.writeInt(texts.size());
    for (String text : texts) {
      writeBytes(text.getBytes(UTF_8), out);
    }
  }

  private static void writeBytes(byte[] bytes, DataOutputStream out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  public List<Entry> decode(byte[] bytes, S3Uri source) {
    try (DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(new GZIPInputStream(new ByteArrayInputStream(bytes))))) {
      if (!in.readUTF().equals(FORMAT) || !in.readUTF().equals(settings)) {
        return List.of();
      }
      List<Entry> entries = new ArrayList<>();
      List<Shape> shapes = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        Shape shape = readShape(shapes, in, source);
        S3Uri uri = new S3Uri(in.readUTF().intern(), in.readUTF());
        entries.add(
            new Entry(
                uri,
                in.readUTF(),
                in.readLong(),
                new Footer(
                    shape.schema.root(),
                    in.readLong(),
                    shape.codec,
                    readStatistics(shape, in),
                    shape.traits,
                    readMap(name -> name, in))));
      }
      // Reading to the end makes gzip compare its checksum.
      return in.read() < 0 ? entries : List.of();
    } catch (IOException | NotParquetException | RuntimeException e) {
      return List.of();
    }
  }

  private Shape readShape(List<Shape> known, DataInputStream in, S3Uri source)
      throws IOException, NotParquetException {
    int at = in.readInt();
    if (at >= 0) {
      return known.get(at);
    }
    FileSchemas.Parsed schema = schemas.intern(FooterReader.readSchema(readBytes(in)), source);
    Shape shape = new Shape(schema, in.readUTF(), readTexts(in), schema.intern(readTraits(in)));
    known.add(shape);
    return shape;
  }

  private static PackedStatistics readStatistics(Shape shape, DataInputStream in)
      throws IOException {
    byte[] bytes = readBytes(in);
    return shape.columns.isEmpty()
        ? PackedStatistics.NONE
        : PackedStatistics.checked(shape.columns, bytes);
  }

  private static FooterTraits readTraits(DataInputStream in) throws IOException {
    Map<Rule, String> file = readMap(Rule::valueOf, in);
    Map<Integer, Set<Rule>> columns = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      columns.put(in.readInt(), readTexts(in).stream().map(Rule::valueOf).collect(toSet()));
    }
    return new FooterTraits(file, columns, FooterTraits.NullFolder.valueOf(in.readUTF()));
  }

  private static <K> Map<K, String> readMap(Function<String, K> key, DataInputStream in)
      throws IOException {
    Map<K, String> map = new HashMap<>();
    for (Iterator<String> texts = readTexts(in).iterator(); texts.hasNext(); ) {
      map.put(key.apply(texts.next()), texts.next());
    }
    return Map.copyOf(map);
  }

  private static List<String> readTexts(DataInputStream in) throws IOException {
    List<String> texts = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      texts.add(new String(readBytes(in), UTF_8));
    }
    return texts;
  }

  /** Allocates as it reads, so a damaged length costs nothing. */
  private static byte[] readBytes(DataInputStream in) throws IOException {
    return in.readNBytes(in.readInt());
  }
}
