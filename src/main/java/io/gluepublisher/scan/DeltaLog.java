package io.gluepublisher.scan;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.aws.Services;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.schema.PartitionValues;
import io.gluepublisher.source.export.CommitLog;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Replays the JSON commits of a Delta table. Checkpoints are Parquet rows, which are not read. */
record DeltaLog(CommitLog log, Services aws) {
  private static final Pattern COMMIT = Pattern.compile("[0-9]{20}\\.json");

  /** The files of the table's last version. */
  Set<S3Uri> liveFiles(List<S3Uri> logFiles) {
    List<S3Uri> commits =
        logFiles.stream()
            .filter(file -> COMMIT.matcher(log.prefix().pathTo(file)).matches())
            .sorted()
            .toList();
    String last = String.format(Locale.ROOT, "%020d.json", commits.size() - 1);
    if (commits.isEmpty() || !commits.get(commits.size() - 1).name().equals(last)) {
      throw log.refusal(
          "whose early commits are gone, so its deleted files cannot be told from the live ones");
    }
    // Each live file, and why its rows would be wrong; empty if they would not.
    Map<String, String> live = new HashMap<>();
    LogLines.forEach(log, commits, aws, actions -> apply(actions, live));
    Set<S3Uri> files = new HashSet<>();
    live.forEach(
        (path, problem) -> {
          if (!problem.isEmpty()) {
            throw log.refusal(problem + ", as for " + path);
          }
          files.add(S3Uri.parse(path).orElseGet(() -> log.root().child(path)));
        });
    return files;
  }

  /** A commit that changes a file's deletion vector removes and adds its path, in either order. */
  private void apply(List<JsonNode> actions, Map<String, String> live) {
    for (JsonNode action : actions) {
      String mapping = action.at("/metaData/configuration/delta.columnMapping.mode").asText("none");
      if (!mapping.equalsIgnoreCase("none")) {
        throw log.refusal("which gives the columns other names than the files have");
      }
      if (action.hasNonNull("remove")) {
        live.remove(pathOf(action.get("remove")));
      }
    }
    for (JsonNode action : actions) {
      if (action.hasNonNull("add")) {
        live.put(pathOf(action.get("add")), problemOf(action.get("add")));
      }
    }
  }

  private String problemOf(JsonNode add) {
    String path = pathOf(add);
    if (add.hasNonNull("deletionVector")) {
      return "which deletes rows that are still in the files";
    }
    if (path.contains(":/") && S3Uri.parse(path).filter(log.root()::contains).isEmpty()) {
      return "which has files in other folders";
    }
    boolean hidesKeys = !add.path("partitionValues").isEmpty() && !path.contains("=");
    return hidesKeys ? "which has partition values that the paths lack" : "";
  }

  private static String pathOf(JsonNode action) {
    return PartitionValues.decode(action.path("path").asText());
  }
}
