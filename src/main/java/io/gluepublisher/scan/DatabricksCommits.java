package io.gluepublisher.scan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.aws.Services;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Databricks' markers in one folder. A write stores {@code _started_ID}, then files with {@code
 * -tid-ID-} in their names, then {@code _committed_ID}, which lists what it added and removed.
 */
record DatabricksCommits(List<StoredObject> markers, List<StoredObject> files, Services aws) {
  private static final String STARTED = "_started_";
  private static final String COMMITTED = "_committed_";
  private static final Pattern PART = Pattern.compile("(?s)(.*)-tid-([0-9]+)-.*");

  static boolean isMarker(StoredObject object) {
    String name = object.uri().name();
    return name.startsWith(STARTED) || name.startsWith(COMMITTED);
  }

  List<S3Uri> uncommitted() {
    Set<String> started = byId(STARTED).keySet();
    Map<String, StoredObject> committed = byId(COMMITTED);
    Map<String, Set<String>> added = new HashMap<>();
    Set<String> removed = new HashSet<>();
    if (!isOneCleanWrite(committed)) {
      List<String> ids = List.copyOf(committed.keySet());
      List<JsonNode> lists = aws.executor().map(ids, id -> read(requireNonNull(committed.get(id))));
      for (int n = 0; n < ids.size(); n++) {
        if (lists.get(n).path("added").isArray()) {
          added.put(ids.get(n), namesIn(lists.get(n).get("added")));
        }
        removed.addAll(namesIn(lists.get(n).path("removed")));
      }
    }
    List<S3Uri> uncommitted = new ArrayList<>();
    for (StoredObject file : files) {
      String name = file.uri().name();
      String id = partOf(file, 2);
      // A vacuum deletes old markers, so a file with neither marker counts.
      if ((started.contains(id) && !committed.containsKey(id))
          || removed.contains(name)
          || (added.containsKey(id) && !added.get(id).contains(name))) {
        uncommitted.add(file.uri());
      }
    }
    return uncommitted;
  }

  /** The usual folder needs no read: one write, no task twice, and no other commit since. */
  private boolean isOneCleanWrite(Map<String, StoredObject> committed) {
    StoredObject first = files.get(0);
    String id = partOf(first, 2);
    return files.stream().allMatch(file -> partOf(file, 2).equals(id))
        && files.stream().map(file -> partOf(file, 1)).distinct().count() == files.size()
        && committed.entrySet().stream()
            .allMatch(
                commit ->
                    commit.getKey().equals(id)
                        || commit.getValue().storedAt().isBefore(first.storedAt()));
  }

  private Map<String, StoredObject> byId(String prefix) {
    return markers.stream()
        .filter(marker -> marker.uri().name().startsWith(prefix))
        .collect(
            Collectors.toMap(
                marker -> marker.uri().name().substring(prefix.length()), marker -> marker));
  }

  /** A marker that cannot be read still shows that its write was committed. */
  private JsonNode read(StoredObject marker) {
    try {
      return Json.parse(aws.storage().readMetadata(marker.uri()).orElse(new byte[0]));
    } catch (Json.Malformed e) {
      return Json.object();
    }
  }

  private static Set<String> namesIn(JsonNode list) {
    return list.valueStream().map(JsonNode::asText).collect(toSet());
  }

  /** The task (1) or the write's id (2) in a file's name; empty if it has none. */
  private static String partOf(StoredObject file, int group) {
    Matcher match = PART.matcher(file.uri().name());
    return match.matches() ? match.group(group) : "";
  }
}
