package io.gluepublisher.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.TableSubject;
import java.util.List;

/** Faults as data, in results and in the log. */
public final class Faults {
  private Faults() {}

  public static ArrayNode json(List<PublishException> faults) {
    return Json.array(List.of()).addAll(faults.stream().map(Faults::json).toList());
  }

  static ObjectNode json(PublishException fault) {
    ObjectNode tree =
        Json.object()
            .put("code", fault.code().name())
            .put("retry", fault.isRetryable())
            .put("message", fault.getMessage())
            .put("manifest", fault.origin().manifest());
    TableSubject table = fault.origin().table();
    return table == null
        ? tree
        : tree.put("database", table.database()).put("table", table.table());
  }

  /** For a result of limited size, from which one long message must not push all faults. */
  static ObjectNode shortJson(PublishException fault) {
    return json(fault).put("message", fault.shortMessage());
  }
}
