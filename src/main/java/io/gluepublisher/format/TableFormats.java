package io.gluepublisher.format;

import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.format.hive.HiveFormat;
import io.gluepublisher.format.iceberg.IcebergFormat;
import io.gluepublisher.format.symlink.SymlinkFormat;
import io.gluepublisher.scan.ScanOptions;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.schema.rules.ReadPath;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.FormatName;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.ExportPlan;
import io.gluepublisher.table.plan.TableChange;
import io.gluepublisher.table.state.StateCodec;
import java.util.List;
import java.util.Set;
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
      S3Storage storage, TableName name, CatalogTable table, @Nullable MetadataFolders folders) {
    return table.parameters().containsKey(StateCodec.STATE)
        ? table
        : ALL.stream()
            .map(format -> format.recoverParameters(storage, name, table, folders))
            .filter(copy -> !copy.isEmpty())
            .findFirst()
            .map(table::withParameters)
            .orElse(table);
  }

  /** Opens a table in the format that it has. */
  public static FormatTable open(FormatContext context, CurrentTable table) {
    return named(table.state().format()).open(context, table);
  }

  /** Stages a change. The metadata of a format that the table leaves is released. */
  public static StagedChange stage(
      FormatContext context, CurrentTable current, FormatTable table, TableChange change) {
    StagedChange staged = table.stage(change);
    return current.isOurs() && !current.state().format().equals(change.state().format())
        ? staged.releasing(metadataOf(context, current))
        : staged;
  }

  /** Empty if what would list it is gone or damaged. */
  public static Set<S3Uri> metadataOf(FormatContext context, CurrentTable table) {
    try {
      return open(context, table).metadata();
    } catch (ExportRejectedException e) {
      if (e.code() == ErrorCode.ACCESS_DENIED) {
        throw e;
      }
      return Set.of();
    }
  }

  /** A table whose Iceberg metadata is gone has that as its one problem. */
  public static Verification verify(FormatContext context, CurrentTable table) {
    try {
      return open(context, table).verify();
    } catch (ExportRejectedException e) {
      if (e.code() != ErrorCode.FILE_MISSING) {
        throw e;
      }
      return Verification.of(
          table.definition(),
          List.of(
              new FileProblem(
                  FileProblem.Kind.MISSING, List.of(), table.definition().storage().location())));
    }
  }

  /** The other formats that could show a plan's files, whatever is in them. */
  public static List<ReadPath> alternatives(ExportPlan plan) {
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
      FormatContext context,
      TableRequest request,
      CurrentTable current,
      Function<ScanOptions, TableScan> scanner) {
    TableFormat before = named(current.state().format());
    TableFormat format = toScanFor(request, current);
    if (current.exists() && !format.equals(before)) {
      requireConvertible(request, current, before, format);
    }
    if (!format.pointsAtFolders()) {
      context.requireFolders(format.name());
    }
    TableScan scan = scanner.apply(format.scanOptions());
    if (!current.exists()
        && request.namedFormat().isEmpty()
        && context.folders() != null
        && !HiveFormat.showsExactly(request, scan)) {
      context.findings().add(Rule.SYMLINK_CHOSEN, request.name());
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
}
