import bpy
from ..scene import baking, agents, roles
from ..scene.rigs import build
class A(bpy.types.Operator):
    bl_idname="obstacle_avoid.make_car"; bl_label="x"
    forward: bpy.props.StringProperty(default="AUTO")
    def execute(self,c):
        build.make_car(c.scene,list(c.selected_objects),self.forward); return {"FINISHED"}
class B(bpy.types.Operator):
    bl_idname="obstacle_avoid.make_agent"; bl_label="x"
    def execute(self,c):
        agents.make_agents(c.scene,agents.hierarchy_roots(c.selected_objects,roles.Family(c.scene).children)); return {"FINISHED"}
class C(bpy.types.Operator):
    bl_idname="obstacle_avoid.clear"; bl_label="x"
    def execute(self,c):
        baking.clear(c.scene); return {"FINISHED"}
register,unregister=bpy.utils.register_classes_factory((A,B,C))
