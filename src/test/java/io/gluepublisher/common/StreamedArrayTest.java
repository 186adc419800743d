package io.gluepublisher.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamedArrayTest {
  private static final Set<String> FIELDS = Set.of("files");

  private static String outcome(byte[] bytes, Set<String> streamed) {
    try {
      return Json.text(Json.parse(bytes, streamed));
    } catch (Json.Malformed e) {
      return e.where() + ": " + e.reason();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void everyPrefixAndEveryDamagedCopyReadsAsItsTreeDoes(String charset) {
    String text =
        "\uFEFF"
            + """
        {"a": [{"files":
          ["é\\n", null, 1.5, [[], 2], {"u": "x", "v": {"files": [true]}}], "b": 1},
          {"files":[]}], "files": ["z"]}
        """;
    for (int at = 0; at < text.length(); at++) {
      List<String> copies = new ArrayList<>(List.of(text.substring(0, at + 1)));
      for (char other : "u\"]}[,\\ \1".toCharArray()) {
        copies.add(text.substring(0, at) + other + text.substring(at + 1));
      }
      for (String copy : copies) {
        byte[] bytes = copy.getBytes(Charset.forName(charset));
        assertThat(outcome(bytes, FIELDS)).as(copy).isEqualTo(outcome(bytes, Set.of()));
      }
    }
  }

  @Test
  void aNamedArrayStaysOutOfTheTree() throws Json.Malformed {
    JsonNode tree =
        Json.parse("{\"files\": [\"a\", [null], null], \"b\": [1]}".getBytes(UTF_8), FIELDS);

    StreamedArray files = StreamedArray.in(tree.get("files")).orElseThrow();
    assertThat(files.items().map(Json::text)).containsExactly("\"a\"", "[null]", "null");
    assertThat(files.firstNull()).hasValue(2);
    assertThat(tree.get("b").isArray()).isTrue();
  }
}
