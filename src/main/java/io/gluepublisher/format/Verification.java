package io.gluepublisher.format;

import io.gluepublisher.catalog.CatalogColumn;
import io.gluepublisher.schema.Type;
import io.gluepublisher.state.PublishedTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table as queries find it.
 *
 * @param partitions how many it has; 1 if it is unpartitioned
 * @param rows the count that the table should give, if one is known
 * @param columns those of each schema that can still be queried
 */
public record Verification(
    List<FileProblem> problems, int partitions, @Nullable Long rows, List<Type.Struct> columns) {
  /** What Glue alone says of a table, with these problems. */
  public static Verification of(PublishedTable table, List<FileProblem> problems, int partitions) {
    return new Verification(
        problems,
        partitions,
        table.rows(),
        List.of(CatalogColumn.toStruct(table.definition().storage().columns())));
  }

  public List<FileProblem> problems(FileProblem.Kind... kinds) {
    return problems.stream().filter(problem -> List.of(kinds).contains(problem.kind())).toList();
  }

  /** Whether the table had files, and has none left. */
  public boolean hasLostAll() {
    return partitions > 0 && problems.stream().filter(FileProblem::isTotal).count() == partitions;
  }

  public Verification withoutGained() {
    return new Verification(
        problems.stream().filter(problem -> problem.kind() != FileProblem.Kind.GAINED).toList(),
        partitions,
        rows,
        columns);
  }
}
