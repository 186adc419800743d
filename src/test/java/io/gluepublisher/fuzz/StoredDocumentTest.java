package io.gluepublisher.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Damage that keeps a document well-formed, which random bytes seldom do. */
class StoredDocumentTest {
  private static final List<String> WRONG_VALUES = List.of("null", "\"x\"", "-1", "[]", "{}");

  @ParameterizedTest
  @EnumSource(names = {"HISTORY", "UNDO", "LEDGER", "INDEX"})
  void anyValueMayBeWrongOrMissing(StoredDocument document) throws Json.Malformed {
    List<String> copies = new ArrayList<>();
    for (byte[] seed : document.seeds()) {
      JsonNode tree = Json.parse(Arrays.copyOfRange(seed, 1, seed.length));
      // Older documents have no checksum, which would stop every one of these at once.
      ((ObjectNode) tree).remove("checksum");
      damage(tree, () -> copies.add((char) seed[0] + Json.text(tree)));
    }

    assertThat(failures(document, copies.stream().map(copy -> copy.getBytes(UTF_8)))).isEmpty();
  }

  @Test
  void anyByteOfAStoredFooterMayBeWrong() {
    byte[] seed = StoredDocument.FOOTERS.seeds().get(1);
    Stream<byte[]> copies =
        IntStream.range(seed.length - 100, seed.length)
            .mapToObj(
                at -> {
                  byte[] copy = seed.clone();
                  copy[at] ^= 5;
                  return copy;
                });

    assertThat(failures(StoredDocument.FOOTERS, copies)).isEmpty();
  }

  private static Collection<String> failures(StoredDocument document, Stream<byte[]> inputs) {
    Set<String> causes = new TreeSet<>();
    inputs.forEach(
        input -> {
          try {
            FuzzTarget.codedOrDone(() -> document.parse(input));
          } catch (AssertionError | RuntimeException e) {
            causes.add(e.toString());
          }
        });
    return causes;
  }

  /** Puts each wrong value in each place in turn, and leaves out each field. */
  private static void damage(JsonNode node, Runnable use) throws Json.Malformed {
    if (node instanceof ObjectNode object) {
      for (String name : object.propertyStream().map(Map.Entry::getKey).toList()) {
        JsonNode right = object.remove(name);
        use.run();
        damage(right, value -> object.set(name, value), use);
      }
    } else if (node instanceof ArrayNode array) {
      for (int at : IntStream.range(0, array.size()).toArray()) {
        damage(array.get(at), value -> array.set(at, value), use);
      }
    }
  }

  private static void damage(JsonNode right, Consumer<JsonNode> place, Runnable use)
      throws Json.Malformed {
    for (String wrong : WRONG_VALUES) {
      place.accept(Json.parse(wrong));
      use.run();
    }
    place.accept(right);
    damage(right, use);
  }
}
