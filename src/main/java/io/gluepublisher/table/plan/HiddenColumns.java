package io.gluepublisher.table.plan;

import static java.util.stream.Collectors.toSet;

import io.gluepublisher.config.ColumnExclusions;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.scan.parquet.ParquetType;
import io.gluepublisher.scan.parquet.ParquetTypeConverter;
import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.Type;
import io.gluepublisher.schema.Type.Primitive;
import io.gluepublisher.schema.Type.Struct;
import io.gluepublisher.schema.rules.Findings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Keeps track of what excluded columns hold, since no rule judges them. One may come back over
 * older files only if it is plain and has one type in all of them.
 */
record HiddenColumns(TableRequest request, CurrentTable current, TableScan scan) {
  /** What the table remembers after this export. */
  ColumnExclusions.Remembered remembered() {
    ColumnExclusions exclusions = request.exclusions();
    if (exclusions.isEmpty()) {
      return ColumnExclusions.Remembered.NONE;
    }
    Struct before = current.columns();
    ColumnExclusions.Remembered met =
        exclusions.afterMeeting(
            Stream.of(
                    before.paths(),
                    ExportColumns.declared(request).paths(),
                    scan.schemas().stream().flatMap(file -> file.schema().paths()))
                .flatMap(paths -> paths));
    Map<String, Type> types = new TreeMap<>(before.byName());
    types.putAll(exclusions.remembered().types());
    types.keySet().removeIf(column -> met.paths().stream().noneMatch(path -> isIn(column, path)));
    addTypesInFiles(met.paths(), exclusions::excludes, types);
    return new ColumnExclusions.Remembered(met.paths(), met.named(), types);
  }

  /** Whether a column comes back over files that stay. Refuses one that they may not fit. */
  boolean restoresOverOlderFiles() {
    ColumnExclusions.Remembered earlier = current.state().columns().excluded();
    List<String> restored =
        earlier.paths().stream().filter(path -> !request.exclusions().excludes(path)).toList();
    if (restored.isEmpty() || !current.keepsRowsAfter(request) || current.isEmpty()) {
      return false;
    }
    Map<String, Type> types = new TreeMap<>(earlier.types());
    addTypesInFiles(restored, restored::contains, types);
    for (String path : restored) {
      if (earlier.types().keySet().stream()
          .anyMatch(column -> isIn(column, path) && types.get(column) == Primitive.UNREADABLE)) {
        throw ErrorCode.MISREAD_REFUSED.reject(
            "%s has another type in files that stay in the table, or one that an engine may misread. Restore it with an overwrite.",
            path);
      }
    }
    return true;
  }

  private void addTypesInFiles(
      List<String> paths, Predicate<String> isUnjudged, Map<String, Type> types) {
    for (TableScan.FileSchema file : scan.schemas()) {
      for (ParquetType.Member member : file.schema().members()) {
        String column = Field.normalize(member.name());
        if (paths.stream().anyMatch(path -> isIn(column, path))) {
          types.merge(
              column,
              plainType(file, member, isUnjudged),
              (one, other) -> one.equals(other) ? one : Primitive.UNREADABLE);
        }
      }
    }
  }

  private static Type plainType(
      TableScan.FileSchema file, ParquetType.Member member, Predicate<String> isUnjudged) {
    Findings traits = new Findings();
    try {
      Struct column =
          new ParquetTypeConverter(file.file(), file.traits(), path -> true, traits)
              .of(new ParquetType.Group(List.of(member)), Set.of());
      Set<String> judged = column.without(isUnjudged).paths().collect(toSet());
      return traits.all().stream().allMatch(finding -> judged.containsAll(finding.subjects()))
          ? column.fields().get(0).type()
          : Primitive.UNREADABLE;
    } catch (ExportRejectedException e) {
      return Primitive.UNREADABLE;
    }
  }

  private static boolean isIn(String column, String path) {
    return path.equals(column) || path.startsWith(column + ".");
  }
}
