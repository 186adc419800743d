package io.gluepublisher.source.export;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.schema.TableFormat;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table of an export.
 *
 * @param format the table format that this exporter's layout requires; null if any will do
 */
public record ExportTable(
    SourceTable source,
    S3Uri location,
    WriteMode mode,
    TableContents contents,
    List<DeclaredKey> keys,
    TableAnnotations annotations,
    @Nullable TableFormat format,
    Series series) {

  public ExportTable(
      SourceTable source,
      S3Uri location,
      WriteMode mode,
      TableContents contents,
      List<DeclaredKey> keys,
      TableAnnotations annotations) {
    this(source, location, mode, contents, keys, annotations, null, Series.NONE);
  }

  public ExportTable(
      SourceTable source,
      S3Uri location,
      WriteMode mode,
      TableContents contents,
      List<DeclaredKey> keys) {
    this(source, location, mode, contents, keys, TableAnnotations.NONE);
  }

  public ExportTable in(Series given) {
    return new ExportTable(source, location, mode, contents, keys, annotations, format, given);
  }

  public ExportTable with(WriteMode changed, TableContents files) {
    return new ExportTable(source, location, changed, files, keys, annotations, format, series);
  }

  /**
   * The table's folder around one of its files: its location or, for LakeXpress's runs, that run's.
   */
  public S3Uri folderOf(S3Uri file) {
    if (series != Series.RUNS) {
      return location;
    }
    S3Uri base = IncrementalRun.baseOf(location);
    return base.child(
        base.foldersTo(file).get(0) + "/" + location.parent().parent().pathTo(location));
  }

  /** A hash of the S3 listing that the table was found in; empty if it was not found that way. */
  public Optional<UUID> listingHash() {
    if (!(contents instanceof TableContents.Found found)) {
      return Optional.empty();
    }
    StringJoiner text = new StringJoiner("\n").add(location + " " + mode);
    keys.forEach(key -> text.add(key.name()));
    if (found.sharesFolder()) {
      // A change to another table's file is none to this table.
      text.add("alone: " + found.others().isEmpty());
    }
    Stream.concat(
            found.candidates().stream(),
            found.others().stream().filter(other -> !found.sharesFolder()))
        .forEach(object -> text.add(object.uri() + " " + object.etag() + " " + object.storedAt()));
    return Optional.of(Export.hash(text.toString()));
  }

  /** The table's location and listed files, all of which must be in allowed_locations. */
  public Stream<S3Uri> locations() {
    return Stream.concat(
        Stream.of(location),
        contents instanceof TableContents.Listed listed ? listed.files().stream() : Stream.empty());
  }

  /** Whether the table is one file, among those of other tables. */
  public boolean isNamedByFile() {
    return contents instanceof TableContents.Found found
        ? found.sharesFolder()
        : contents instanceof TableContents.Touched touched && touched.sharesFolder();
  }

  /** The same, in this source database unless the export names one. */
  public ExportTable inDatabase(@Nullable String database) {
    SourceTable named =
        source.database() != null
            ? source
            : new SourceTable(database, source.schema(), source.table());
    return new ExportTable(named, location, mode, contents, keys, annotations, format, series);
  }

  /**
   * Whether the export speaks for a file or folder: all of the table's or, if some partitions'
   * folders were named, theirs.
   */
  public Predicate<S3Uri> scopeIn(S3Uri export) {
    if (!(contents instanceof TableContents.Found found)
        || mode == WriteMode.OVERWRITE
        || series != Series.NONE) {
      return location::contains;
    }
    S3Uri named = export.isFolder() ? export : export.parent();
    return found.folders().isEmpty() ? named::contains : found::isInFolders;
  }
}
