//! Trial classes as games have them: spread over a system, and extending those of libraries.

use crate::support::Folder;

const SYSTEM: &str = r#"(asdf:defsystem game
  :components ((:file "base") (:module "fx" :pathname "src/" :components ((:file "glow")))
               (:file "console" :if-feature :console)))"#;
const BASE: &str = r##"(in-package #:game)
(defconstant STEPS 4)
(define-gl-struct lamp (power :float) (note NIL))
(define-gl-struct lamps (size NIL :initform 2) (all-lamps (:array (:struct lamp) size)))
(define-asset (game lamps) uniform-block 'lamps)
(define-shader-pass lit (post-effect-pass ui:widget) () (:buffers (game lamps)))
(define-class-shader (lit :fragment-shader)
  (format NIL "#define STEPS ~d" STEPS)
  "out vec4 color; void main() { color = vec4(lamps.all_lamps[1].power / STEPS, 0, 0, 1); }")"##;
const GLOW: &str = r#"(in-package #:game)
(define-shader-pass glow (lit) ())
(define-class-shader (glow :fragment-shader) "void main@after() { color.g = 1.0; }")"#;
const PROBE: &str = "--size 1x1 --probe 0,0";

#[test]
fn a_file_is_read_with_its_system_and_a_superclass_that_it_does_not_need_is_a_warning() {
    let console = "(define-shader-pass lit () ())";
    let files = [("game.asd", SYSTEM), ("base.lisp", BASE), ("src/glow.lisp", GLOW), ("console.lisp", console)];
    let folder = Folder::with(&files);
    let (printed, said) = folder.exits(0, &format!("render src/glow.lisp -D lamps.all_lamps[1].power=2 {PROBE}"));
    assert_eq!(printed, "0.5 1 0 1\n");
    assert!(said.starts_with("warning: there is no class `widget`") && said.contains("base.lisp:6"), "{said}");
    assert!(folder.run("check .").contains("checked 3 files"));
}

#[test]
fn without_a_system_siblings_give_what_is_missing_and_their_mistakes_stay_their_own() {
    let override_built_in = r#"(define-class-shader (post-effect-pass :fragment-shader) "nonsense")"#;
    let files = [("base.lisp", BASE), ("glow.lisp", GLOW), ("broken.lisp", "(("), ("other.lisp", override_built_in)];
    assert_eq!(Folder::with(&files).run(&format!("render glow.lisp {PROBE}")), "0 1 0 1\n");
}

#[test]
fn an_error_points_at_the_superclass_that_is_missing() {
    let folder = Folder::with(&[("game/glow.lisp", GLOW), ("library/deep/base.lisp", BASE)]);
    let said = folder.error("render game/glow.lisp -o a.png");
    assert!(said.contains("there is no class `lit`") && said.contains("--classes"), "{said}");
    assert_eq!(folder.run(&format!("render game/glow.lisp --classes library {PROBE}")), "0 1 0 1\n");
}

#[test]
fn a_games_class_may_share_its_name_with_one_that_trials_classes_extend() {
    let game = r#"(in-package #:game)
        (define-shader-entity sprite-entity (colored-entity) ((color :initform (vec 1 0 0 1))))
        (define-shader-entity own (sprite-entity) ())
        (define-shader-entity borrowed (trial:animated-sprite) ())"#;
    let trial = r#"(in-package #:org.shirakumo.fraf.trial)
        (define-class-shader (textured-entity :fragment-shader) "uniform float from_source;")"#;
    let folder = Folder::with(&[("game/a.lisp", game), ("trial/helpers.lisp", trial)]);
    assert_eq!(folder.run(&format!("render game/a.lisp --class own {PROBE}")), "1 0 0 1\n");
    let borrowed = folder.run("explain game/a.lisp --class borrowed");
    assert!(borrowed.contains("texture_image") && !borrowed.contains("objectcolor"), "{borrowed}");
    assert!(folder.run("explain game/a.lisp --class borrowed --classes trial").contains("from_source"));
}

#[test]
fn a_class_may_extend_its_namesake_in_another_library() {
    let game = r#"(in-package #:org.example.game)
        (define-shader-pass panel (ui:panel post-effect-pass) ())
        (define-class-shader (panel :fragment-shader) "out vec4 color; void main() { color = vec4(0, 0, 1, 1); }")
        (define-shader-pass menu (game::panel) ())"#;
    let (printed, said) = Folder::with(&[("a.lisp", game)]).exits(0, &format!("render a.lisp {PROBE}"));
    assert_eq!(printed, "0 0 1 1\n");
    assert!(said.starts_with("warning: there is no class `panel`"), "{said}");
}

#[test]
fn a_map_of_tiles_reads_a_pictures_bytes_unfiltered() {
    let shader = "uniform usampler2D tiles; in vec2 uv; out vec4 color;
        void main() { color = vec4(texelFetch(tiles, ivec2(0), 0).g == 7u, texture(tiles, vec2(.6, .5)).r == 201u, 0, 1); }";
    let folder = Folder::with(&[("a.glsl", shader)]);
    image::RgbImage::from_raw(2, 1, vec![3, 7, 0, 201, 0, 0]).unwrap().save(folder.path("map.png")).unwrap();
    assert_eq!(folder.run(&format!("render a.glsl --dialect trial -i map.png {PROBE}")), "1 1 0 1\n");
}
