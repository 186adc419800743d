package io.gluepublisher.error;

import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.ManualPage;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ErrorsManualTest {
  private final ManualPage page = ManualPage.read("docs/errors.md");

  @Test
  void itListsEveryCodeAndNoOther() {
    assertThat(page.section("Error codes").names())
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(ErrorCode.values()).map(ErrorCode::name).toList());
  }

  @Test
  void itGivesTheExceptionsTheirFullNames() {
    assertThat(page.section("Errors and rules").names())
        .containsExactly(
            ExportRejectedException.class.getName(), RetryLaterException.class.getName());
  }
}
