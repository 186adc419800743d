package io.gluepublisher.operation.status;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.format.FileProblem;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.format.Verification;
import io.gluepublisher.operation.FoundTables;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.TableFinder;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.state.PublishedTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Whether S3 still has the files that some tables show, whichever export brought them.
 *
 * @param errors one for each table that could not be checked
 */
public record FileCheck(Map<TableName, Verification> tables, List<PublishException> errors) {
  private static final int MAX_EXAMPLES = 10;

  /** Checks those of the named tables that exist, and that this product publishes. */
  public static FileCheck ofNamed(RunContext context, List<TableName> names) {
    TableFinder finder = new TableFinder(context, true);
    FoundTables found =
        FoundTables.of(context.executor().map(names, context.settings().jobs(), finder::find));
    return of(List.of(new FileCheck(Map.of(), found.errors()), of(context, found.tables())));
  }

  static FileCheck of(RunContext context, List<PublishedTable> tables) {
    FolderListings listings = new FolderListings();
    return of(
        context
            .executor()
            .map(
                tables,
                context.settings().jobs(),
                table ->
                    UnexpectedErrors.catching(
                        () ->
                            new FileCheck(
                                Map.of(
                                    table.name(),
                                    TableFormats.verify(
                                        context
                                            .forTable(table)
                                            .formatContext(
                                                table.name(), table.definition(), listings),
                                        CurrentTable.of(table))),
                                List.of()),
                        fault ->
                            new FileCheck(Map.of(), List.of(fault.withSubject(table.name()))))));
  }

  private static FileCheck of(List<FileCheck> parts) {
    Map<TableName, Verification> tables = new LinkedHashMap<>();
    parts.forEach(part -> tables.putAll(part.tables));
    return new FileCheck(tables, parts.stream().flatMap(part -> part.errors.stream()).toList());
  }

  /** The tables that have a problem. */
  public Map<TableName, Verification> faulty() {
    Map<TableName, Verification> faulty = new LinkedHashMap<>(tables);
    faulty.values().removeIf(table -> table.problems().isEmpty());
    return faulty;
  }

  /** For each kind of problem, an entry for each table that has it. */
  public ObjectNode json() {
    ObjectNode tree = Json.object();
    for (TableStatus.Problem problem : TableStatus.Problem.OF_FILES) {
      ArrayNode entries = tree.putArray(problem.toString());
      tables.forEach(
          (name, table) -> {
            List<String> examples =
                problem.in(table).stream().limit(MAX_EXAMPLES).map(FileProblem::example).toList();
            if (!examples.isEmpty()) {
              entries
                  .addObject()
                  .put("database", name.database())
                  .put("table", name.table())
                  .set("examples", Json.array(examples));
            }
          });
    }
    return tree;
  }
}
