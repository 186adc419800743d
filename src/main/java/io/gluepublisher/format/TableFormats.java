package io.gluepublisher.format;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.format.hive.FolderChecks;
import io.gluepublisher.format.hive.HiveFolders;
import io.gluepublisher.format.iceberg.IcebergTable;
import io.gluepublisher.format.symlink.SymlinkLists;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.ExportPlan;
import io.gluepublisher.table.plan.TableChange;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Chooses a table's format, and opens it in that. */
public final class TableFormats {
  /** A table's format, and the scan that was made for it. */
  public record Choice(TableFormat format, TableScan scan) {}

  private TableFormats() {}

  /** The table may be new, or in another format so far. */
  public static FormatTable open(FormatContext context, CurrentTable table, TableFormat format) {
    return switch (format) {
      case HIVE -> new GlueTable(context, table, format, new HiveFolders(context));
      case SYMLINK -> new GlueTable(context, table, format, new SymlinkLists(context, table));
      case ICEBERG -> IcebergTable.open(context, table);
    };
  }

  /** Opens a table in the format that it has. */
  public static FormatTable open(FormatContext context, CurrentTable table) {
    return open(context, table, table.format());
  }

  /** Stages a change. The metadata of a format that the table leaves is released. */
  public static StagedChange stage(
      FormatContext context, CurrentTable current, FormatTable table, TableChange change) {
    StagedChange staged = table.stage(change);
    return current.isOurs() && current.format() != change.state().format()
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
      String location = table.definition().storage().location();
      return Verification.of(
          table.definition(),
          List.of(new FileProblem(FileProblem.Kind.MISSING, List.of(), location)));
    }
  }

  /** The other formats that could show a plan's files, whatever is in them. */
  public static List<TableFormat> alternatives(ExportPlan plan) {
    TableRequest request = plan.request();
    CurrentTable current = plan.current();
    TableScan scan = plan.scan();
    boolean hasNullType =
        scan.schemas().size() > 1
            && scan.schemas().stream().anyMatch(file -> file.schema().hasNullType());
    boolean canConvert =
        !current.exists() || (!current.keepsRowsAfter(request) && !current.format().keepsHistory());
    return Stream.of(TableFormat.values())
        .filter(format -> request.requiredFormat().isEmpty() && format != plan.format())
        .filter(format -> canConvert || format == current.format())
        .filter(format -> format.canRetypeNulls() || !hasNullType)
        .filter(format -> !format.pointsAtFolders() || FolderChecks.showExactly(request, scan))
        .toList();
  }

  /** The format that is asked for, else the table's. A new table with strays becomes symlink. */
  public static Choice choose(
      FormatContext context,
      TableRequest request,
      CurrentTable current,
      Function<TableFormat, TableScan> scanner) {
    TableFormat format = request.namedFormat().orElse(current.format());
    if (current.exists() && format != current.format()) {
      requireConvertible(request, current, format);
    }
    if (!format.pointsAtFolders()) {
      context.requireFolders(format);
    }
    TableScan scan = scanner.apply(format);
    if (!current.exists()
        && request.namedFormat().isEmpty()
        && context.folders() != null
        && !FolderChecks.showExactly(request, scan)) {
      context.findings().add(Rule.SYMLINK_CHOSEN, request.name());
      return new Choice(TableFormat.SYMLINK, scan);
    }
    return new Choice(format, scan);
  }

  private static void requireConvertible(
      TableRequest request, CurrentTable current, TableFormat to) {
    String problem;
    if (current.format().keepsHistory()) {
      problem =
          "the table is %s and would lose its history. Use auto, or publish under another name.";
    } else if (!request.isOverwrite()) {
      problem = "the table is %s, and only an overwrite can change that. Publish one, or use auto.";
    } else if (current.isNewerThan(request)) {
      problem =
          "newer exports have rows in this %s table. Convert it with a newer overwrite, or use auto.";
    } else {
      return;
    }
    throw ErrorCode.SETTING_INVALID.reject(
        "table_format is %s, but " + problem, to, current.format());
  }
}
