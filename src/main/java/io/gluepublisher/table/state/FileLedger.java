package io.gluepublisher.table.state;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.source.export.ExportOrder;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.table.BasicStatistics;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The files of one partition, each with the newest export that listed it. A late overwrite needs
 * this to tell the files that it replaces from those that stay.
 */
public record FileLedger(NavigableMap<String, Entry> files) {
  public static final FileLedger EMPTY = new FileLedger(Collections.emptyNavigableMap());

  /** One file. It has no version if it was published by hand or before a reset. */
  public record Entry(@Nullable ExportVersion version, Size size) {}

  /**
   * Stored as an array.
   *
   * @param checksum the CRC-32 of the file's ETag; 0 if it is unknown
   */
  public record Size(long rows, long bytes, long checksum) {
    public static Size of(long rows, StoredObject file) {
      return new Size(rows, file.size(), StateCodec.checksumOf(file.etag().replace("\"", "")));
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Size fromStored(long[] parts) {
      return new Size(parts[0], parts[1], parts.length > 2 ? parts[2] : 0);
    }

    @JsonValue
    long[] toStored() {
      return checksum == 0 ? new long[] {rows, bytes} : new long[] {rows, bytes, checksum};
    }
  }

  /** The stored form groups the files by export. */
  record StoredExport(
      @JsonProperty("stamp") @Nullable ExportVersion version,
      @JsonProperty(required = true) Map<String, Size> files) {}

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static FileLedger fromStored(List<StoredExport> exports) {
    NavigableMap<String, Entry> files = new TreeMap<>();
    exports.forEach(
        export ->
            export.files.forEach((uri, size) -> files.put(uri, new Entry(export.version, size))));
    return new FileLedger(files);
  }

  @JsonValue
  List<StoredExport> toStored() {
    Map<@Nullable ExportVersion, StoredExport> exports = new TreeMap<>(ExportVersion.ORDER);
    Function<@Nullable ExportVersion, StoredExport> empty =
        version -> new StoredExport(version, new LinkedHashMap<>());
    files.forEach(
        (uri, entry) -> exports.computeIfAbsent(entry.version, empty).files.put(uri, entry.size));
    return List.copyOf(exports.values());
  }

  FileLedger newerThan(ExportOrder export) {
    return without((uri, entry) -> !export.isOlderThan(entry.version));
  }

  /** A file counts once, however often it is added. */
  public FileLedger plus(Map<String, Entry> added) {
    return union(List.of(this, new FileLedger(new TreeMap<>(added))));
  }

  /** The files of several ledgers, the oldest first. */
  public static FileLedger union(List<FileLedger> ledgers) {
    NavigableMap<String, Entry> all = new TreeMap<>();
    BinaryOperator<Entry> newest =
        (old, now) ->
            new Entry(
                ExportVersion.newer(old.version, now.version),
                old.size.equals(new Size(now.size.rows, now.size.bytes, 0)) ? old.size : now.size);
    ledgers.forEach(ledger -> ledger.files.forEach((uri, entry) -> all.merge(uri, entry, newest)));
    return new FileLedger(all);
  }

  /** Without the files that these exports were the newest to list. */
  public FileLedger without(Set<ExportVersion> exports) {
    return without((uri, entry) -> entry.version != null && exports.contains(entry.version));
  }

  public FileLedger without(BiPredicate<String, Entry> goes) {
    NavigableMap<String, Entry> kept = new TreeMap<>(files);
    kept.entrySet().removeIf(file -> goes.test(file.getKey(), file.getValue()));
    return new FileLedger(kept);
  }

  /** The newest export with a file here, if it is newer than {@code replaced}. */
  public @Nullable ExportVersion newestAfter(@Nullable ExportVersion replaced) {
    return files.values().stream()
        .map(Entry::version)
        .filter(version -> ExportVersion.ORDER.compare(version, replaced) > 0)
        .max(ExportVersion.ORDER)
        .orElse(null);
  }

  public FileLedger withoutVersions() {
    NavigableMap<String, Entry> all = new TreeMap<>(files);
    all.replaceAll((uri, entry) -> new Entry(null, entry.size));
    return new FileLedger(all);
  }

  public BasicStatistics statistics() {
    return BasicStatistics.sum(
        files.values().stream()
            .map(file -> new BasicStatistics(file.size.rows, 1, file.size.bytes)));
  }

  public FileLedger withoutChecksums() {
    NavigableMap<String, Entry> all = new TreeMap<>(files);
    all.replaceAll(
        (uri, entry) -> new Entry(entry.version, new Size(entry.size.rows, entry.size.bytes, 0)));
    return new FileLedger(all);
  }
}
