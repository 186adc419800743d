package io.gluepublisher.operation.status;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.report.Faults;
import java.util.List;

/** The result of {@code status}. */
public record StatusReport(List<TableStatus> tables, List<PublishException> errors) {
  public long count(TableStatus.Problem problem) {
    return tables.stream().filter(table -> table.has(problem)).count();
  }

  public List<TableStatus> withProblems() {
    return tables.stream().filter(table -> !table.problems().isEmpty()).toList();
  }

  public boolean hasProblem() {
    return !withProblems().isEmpty();
  }

  public ObjectNode json() {
    ObjectNode tree = Json.object();
    tree.putArray("tables").addAll(tables.stream().map(TableStatus::json).toList());
    return tree.set("errors", Faults.json(errors));
  }
}
