package io.gluepublisher;

import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.ManualPage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ManualLinksTest {
  private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!https?://)([^)]+)\\)");
  private static final Pattern INDEX_ROW =
      Pattern.compile("(?m)^\\| (?:tutorial|task|reference|explanation) \\| \\[[^]]+]\\((.+?)\\)");

  static Stream<String> pages() throws IOException {
    return Stream.concat(Stream.of("README.md", "CHANGELOG.md"), manual().stream());
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyRelativeLinkAndAnchorResolves(String page) {
    assertThat(matches(RELATIVE_LINK, page).filter(link -> !resolves(Path.of(page), link)))
        .as("broken links in %s", page)
        .isEmpty();
  }

  @Test
  void theReadmeGivesEveryPageItsKind() throws IOException {
    assertThat(matches(INDEX_ROW, "README.md")).containsExactlyInAnyOrderElementsOf(manual());
  }

  private static List<String> manual() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("docs"))) {
      return files.map(Path::toString).filter(name -> name.endsWith(".md")).sorted().toList();
    }
  }

  private static boolean resolves(Path page, String link) {
    String[] parts = link.split("#", 2);
    Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]).normalize();
    return !target.startsWith("..")
        && Files.exists(target)
        && (parts.length == 1 || anchors(target).contains(parts[1]));
  }

  /** As GitHub makes them from the headings. */
  private static List<String> anchors(Path page) {
    return matches(Pattern.compile("(?m)^#+ (.+)$"), page.toString())
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static Stream<String> matches(Pattern pattern, String page) {
    return pattern.matcher(ManualPage.read(page).withoutBlocks()).results().map(it -> it.group(1));
  }
}
