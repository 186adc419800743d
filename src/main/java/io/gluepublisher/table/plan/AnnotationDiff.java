package io.gluepublisher.table.plan;

import static java.util.stream.Collectors.toMap;

import io.gluepublisher.schema.Change;
import io.gluepublisher.schema.rules.Cure;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.GlueLimits;
import io.gluepublisher.table.IcebergParameters;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.state.StateCodec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The changes to a table's description, comments and parameters. */
public final class AnnotationDiff {
  private static final int MAX_SHOWN = 80;

  /** These follow the files at every publish. */
  private static final Set<String> COMPUTED =
      Set.of("EXTERNAL", "classification", TableParameters.COMPRESSION);

  private final List<Change> changes = new ArrayList<>();

  private AnnotationDiff() {}

  public static List<Change> between(TableDefinition before, TableDefinition after) {
    AnnotationDiff diff = new AnnotationDiff();
    diff.text("description", before.description(), after.description());
    Map<String, CatalogColumn> old = new HashMap<>();
    columnsOf(before).forEach(column -> old.put(column.name(), column));
    for (CatalogColumn column : columnsOf(after).toList()) {
      CatalogColumn was = old.get(column.name());
      diff.text(
          "comment on " + column.name(), was == null ? null : was.comment(), column.comment());
      // A new column's parameters come with it.
      if (was != null) {
        diff.parameters(
            "parameter %s on " + column.name().replace("%", "%%"),
            was.parameters(),
            column.parameters());
      }
    }
    diff.parameters("parameter %s", declared(before), declared(after));
    diff.parameters("SerDe parameter %s", cures(before), cures(after));
    return diff.changes;
  }

  private static Stream<CatalogColumn> columnsOf(TableDefinition table) {
    return Stream.concat(table.storage().columns().stream(), table.keys().stream());
  }

  private static Map<String, String> declared(TableDefinition table) {
    Map<String, String> parameters = TableParameters.withoutOutdated(table.parameters());
    parameters
        .keySet()
        .removeIf(
            name ->
                name.startsWith(StateCodec.PREFIX)
                    || COMPUTED.contains(name)
                    || IcebergParameters.ALL.contains(name));
    return parameters;
  }

  private static Map<String, String> cures(TableDefinition table) {
    return Cure.in(table.storage().serdeParameters()).stream()
        .collect(toMap(Cure::property, Cure::value));
  }

  private void parameters(String subject, Map<String, String> before, Map<String, String> after) {
    Set<String> names = new TreeSet<>(before.keySet());
    names.addAll(after.keySet());
    names.forEach(name -> text(subject.formatted(name), before.get(name), after.get(name)));
  }

  private void text(String subject, @Nullable String before, @Nullable String after) {
    if (after == null && before != null) {
      changes.add(new Change(Change.Kind.REMOVED, subject));
    } else if (after != null && !after.equals(before)) {
      String shown =
          "'"
              + (after.length() > MAX_SHOWN ? GlueLimits.truncate(after, MAX_SHOWN) + "..." : after)
              + "'";
      changes.add(
          before == null
              ? new Change(Change.Kind.ADDED, subject + " " + shown)
              : new Change(Change.Kind.REPLACED, subject + " to " + shown));
    }
  }
}
