package io.gluepublisher.common;

import static io.gluepublisher.fixtures.LooseJson.fields;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ReversePatchTest {
  private final ReversePatch patches = new ReversePatch(Set.of("list"), path -> false);

  @Test
  void anyLaterDocumentIsTurnedBackHoweverOftenThePatchIsApplied() throws Json.Malformed {
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      JsonNode before = document(random, 2);
      List<JsonNode> later = List.of(document(random, 2), document(random, 2));
      JsonNode patch = Json.parse(Json.text(patches.between(before, later)));

      for (JsonNode each : later) {
        assertThat(patches.apply(patch, each)).isEqualTo(before);
      }
      assertThat(patches.apply(patch, before)).isEqualTo(before);
    }
  }

  @Test
  void otherEditsSurvive() {
    JsonNode patch =
        patches.between(
            fields("a: 1, list: ['x', 'y']"), List.of(fields("a: 2, b: 2, list: ['y', 'z']")));

    assertThat(patches.apply(patch, fields("a: 2, b: 2, c: 3, list: ['y', 'z', 'own']")))
        .isEqualTo(fields("a: 1, c: 3, list: ['x', 'y', 'own']"));
  }

  private static JsonNode document(Random random, int depth) {
    ObjectNode object = Json.object();
    List<String> items = new ArrayList<>(List.of("p", "q", "r", "s", "t"));
    Collections.shuffle(items, random);
    object.set("list", Json.array(items.subList(0, random.nextInt(6))));
    for (String name : List.of("a", "b")) {
      switch (random.nextInt(depth > 0 ? 4 : 3)) {
        case 0 -> object.put(name, random.nextInt(2));
        case 1 -> object.putNull(name);
        case 3 -> object.set(name, document(random, depth - 1));
        default -> {}
      }
    }
    return object;
  }
}
