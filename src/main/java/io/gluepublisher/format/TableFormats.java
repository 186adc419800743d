package io.gluepublisher.format;

import io.gluepublisher.catalog.CatalogTable;
import io.gluepublisher.catalog.TableName;
import io.gluepublisher.context.PublishContext;
import io.gluepublisher.context.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.export.FormatName;
import io.gluepublisher.format.hive.HiveFormat;
import io.gluepublisher.format.iceberg.IcebergFormat;
import io.gluepublisher.format.symlink.SymlinkFormat;
import io.gluepublisher.plan.CurrentTable;
import io.gluepublisher.plan.TablePlan;
import io.gluepublisher.rules.Findings;
import io.gluepublisher.rules.ReadPath;
import io.gluepublisher.rules.Rule;
import io.gluepublisher.scan.ScanOptions;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.state.PublishedTable;
import io.gluepublisher.state.StateCodec;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The table formats, and the choice between them. */
public final class TableFormats {
  private static final HiveFormat DEFAULT = new HiveFormat();
  private static final TableFormat FOR_STRAYS = new SymlinkFormat();
  private static final List<TableFormat> ALL = List.of(DEFAULT, FOR_STRAYS, new IcebergFormat());

  /** A table's format, and the scan that was made for it. */
  public record Choice(TableFormat format, TableScan scan) {}

  private TableFormats() {}

  public static List<FormatName> names() {
    return ALL.stream().map(TableFormat::name).toList();
  }

  public static TableFormat named(FormatName name) {
    return ALL.stream()
        .filter(format -> format.name().equals(name))
        .findFirst()
        .orElseThrow(() -> StateCodec.damaged("the parameter " + StateCodec.STATE));
  }

  /** The table with its state put back, if it has lost it and its format has a copy. */
  public static CatalogTable withRecoveredState(
      PublishContext context, TableName name, CatalogTable table) {
    return table.parameters().containsKey(StateCodec.STATE)
        ? table
        : ALL.stream()
            .map(format -> format.recoverParameters(context, name, table))
            .filter(copy -> !copy.isEmpty())
            .findFirst()
            .map(table::withParameters)
            .orElse(table);
  }

  public static StoredTable stored(PublishContext context, PublishedTable table) {
    return named(table.state().format()).stored(context, table);
  }

  /** A table whose Iceberg metadata is gone has that as its one problem. */
  public static Verification verify(
      PublishContext context, PublishedTable table, FolderListings listings) {
    try {
      return stored(context, table).verify(listings);
    } catch (ExportRejectedException e) {
      if (e.code() != ErrorCode.FILE_MISSING) {
        throw e;
      }
      return Verification.of(
          table,
          List.of(
              new FileProblem(
                  FileProblem.Kind.MISSING, List.of(), table.definition().storage().location())),
          1);
    }
  }

  /** The other formats that could show a plan's files, whatever is in them. */
  public static List<ReadPath> alternatives(TablePlan plan) {
    TableRequest request = plan.request();
    CurrentTable current = plan.current();
    TableScan scan = plan.export().scan();
    boolean hasNullType =
        scan.schemas().size() > 1
            && scan.schemas().stream().anyMatch(file -> file.schema().hasNullType());
    return ALL.stream()
        .filter(format -> request.table().format() == null && !format.equals(plan.format()))
        .filter(
            format ->
                !current.exists()
                    || format.name().equals(current.state().format())
                    || (!current.keepsRowsAfter(request)
                        && !named(current.state().format()).keepsHistory()))
        .filter(
            format ->
                format.pointsAtFolders()
                    ? HiveFormat.showsExactly(request, scan)
                    : format.canRetypeNulls() || !hasNullType)
        .map(TableFormat::readPath)
        .toList();
  }

  /** The format that a table has. A new table and another tool's have the default. */
  public static TableFormat of(TableRequest request, @Nullable CatalogTable table) {
    if (table == null) {
      return DEFAULT;
    }
    // A table that points into its own metadata folder is the product's, and has lost its state.
    boolean isReclaimed =
        request.settings().reset()
            && request.isOverwrite()
            && request.isInMetadataFolder(table.definition().storage().location());
    return StateCodec.tableState(table.parameters())
        .map(state -> named(state.format()))
        .or(
            () ->
                ALL.stream().filter(format -> isReclaimed && format.recognizes(table)).findFirst())
        .orElse(DEFAULT);
  }

  /** The format that is asked for, else the table's. */
  public static TableFormat toScanFor(TableRequest request, CurrentTable current) {
    return named(request.namedFormat().orElse(current.state().format()));
  }

  /** The format that is asked for, else the table's. A new table with strays becomes symlink. */
  public static Choice choose(
      TableRequest request,
      CurrentTable current,
      Function<ScanOptions, TableScan> scanner,
      Findings findings) {
    TableFormat before = named(current.state().format());
    TableFormat format = toScanFor(request, current);
    if (current.exists() && !format.equals(before)) {
      requireConvertible(request, current, before, format);
    }
    boolean hasMetadataLocation = request.settings().metadataLocation() != null;
    if (!format.pointsAtFolders() && !hasMetadataLocation) {
      throw needsMetadataLocation(format.name());
    }
    TableScan scan = scanner.apply(format.scanOptions());
    if (!current.exists()
        && request.namedFormat().isEmpty()
        && hasMetadataLocation
        && !HiveFormat.showsExactly(request, scan)) {
      findings.add(Rule.SYMLINK_CHOSEN, request.name());
      return new Choice(FOR_STRAYS, scan);
    }
    return new Choice(format, scan);
  }

  private static void requireConvertible(
      TableRequest request, CurrentTable current, TableFormat from, TableFormat to) {
    if (from.keepsHistory()) {
      throw ErrorCode.SETTING_INVALID.reject(
          "table_format is %s, but the table is %s and would lose its history. Use auto, or publish"
              + " under another name.",
          to.name(), from.name());
    }
    if (!request.isOverwrite()) {
      throw ErrorCode.SETTING_INVALID.reject(
          "table_format is %s, but the table is %s, and only an overwrite can change that. Publish"
              + " one, or use auto.",
          to.name(), from.name());
    }
    if (current.isNewerThan(request)) {
      throw ErrorCode.SETTING_INVALID.reject(
          "table_format is %s, but newer exports have rows in this %s table. Convert it with a"
              + " newer overwrite, or use auto.",
          to.name(), from.name());
    }
  }

  public static PublishException needsMetadataLocation(FormatName format) {
    return ErrorCode.SETTING_INVALID.reject(
        "a table of format %s needs a place for its metadata. Set metadata_location to an S3 folder.",
        format);
  }
}
