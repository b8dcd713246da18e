"""What the operators that scatter copies share."""

from typing import TYPE_CHECKING, Any

from bpy.props import IntProperty

from .base import Context, Result


class WithEntranceFrames:
    """For an operator whose copies can appear over a span of frames. It opens a dialog."""

    if TYPE_CHECKING:
        properties: Any
        first_frame: int
        last_frame: int
    else:
        first_frame: IntProperty(name="First Frame", description="Let the first appear from this frame", default=1)
        last_frame: IntProperty(name="Last Frame", description="Let the last appear by this frame", default=250)

    def invoke(self, context: Context, event: Any) -> Result:
        if not self.properties.is_property_set("first_frame"):
            self.first_frame, self.last_frame = context.scene.frame_start, context.scene.frame_end
        return context.window_manager.invoke_props_dialog(self)

    def entrance_frames(self) -> tuple[int, int]:
        return min(self.first_frame, self.last_frame), max(self.first_frame, self.last_frame)
