package io.gluepublisher.format;

import io.gluepublisher.schema.Type;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.plan.TableChange;
import io.gluepublisher.table.state.StateCodec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table as queries find it.
 *
 * @param rows the count that the table should give, if one is known
 * @param columns those of each schema that can still be queried
 */
public record Verification(
    List<FileProblem> problems,
    @Nullable Loss loss,
    @Nullable Long rows,
    List<Type.Struct> columns) {
  /**
   * What is proved gone, and can be taken out of the table.
   *
   * @param isAll the table had files, and has none left
   */
  public record Loss(TableChange.Removal removal, boolean isAll) {}

  /** What Glue alone says of a table, with these problems. */
  public static Verification of(TableDefinition table, List<FileProblem> problems) {
    return new Verification(
        problems,
        null,
        StateCodec.rows(table.parameters()),
        List.of(CatalogColumn.toStruct(table.storage().columns())));
  }

  Verification withLoss(@Nullable Loss found) {
    return new Verification(problems, found, rows, columns);
  }

  public List<FileProblem> problems(FileProblem.Kind... kinds) {
    return problems.stream().filter(problem -> List.of(kinds).contains(problem.kind())).toList();
  }

  public Verification withoutGained() {
    return new Verification(
        problems.stream().filter(problem -> problem.kind() != FileProblem.Kind.GAINED).toList(),
        loss,
        rows,
        columns);
  }
}
