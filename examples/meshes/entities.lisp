;;; Trial classes for models. Preview one with
;;;     fragloom render examples/meshes/entities.lisp --class jelly -o jelly.png

(define-shader-entity toon (vertex-entity)
  ((paint :initform (vec 1 0.5 0.2) :uniform T)
   (bands :initform 4 :constant T)))

(define-class-shader (toon :vertex-shader)
  "layout(location = TRIAL_V_NORMAL) in vec3 normal;
out vec3 v_normal;

void main@after() { v_normal = mat3(model_matrix) * normal; }")

(define-class-shader (toon :fragment-shader)
  "in vec3 v_normal;
out vec4 color;
uniform vec3 paint;

void main() {
    float light = 0.55 + 0.45 * dot(normalize(v_normal), normalize(vec3(-3, 2, 1)));
    color = vec4(paint * ceil(light * BANDS) / BANDS, 1);
}")

(define-shader-entity jelly (toon)
  ((wobble :initform 0.08 :uniform T)))

(define-class-shader (jelly :vertex-shader)
  "uniform float wobble, tt;

void main@after() {
    vec3 sway = vec3(sin(5 * v_world_position.y + 4 * tt), 0, 0);
    gl_Position += projection_matrix * view_matrix * vec4(wobble * sway, 0);
}")

;;; A pass adds to the shaders of every model in its group.
(define-shader-pass mist (render-pass)
  ((density :initform 0.1 :uniform T)))

(define-class-shader (mist :fragment-shader)
  "in vec3 v_view_position;
out vec4 color;
uniform float density;

void main@after() { color.rgb *= exp(-density * max(length(v_view_position) - 4, 0)); }")
