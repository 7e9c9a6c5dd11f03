# Model-written schemes of domains, and model-labelled words to try them on. See train/studies/own_domains.py.

# A word belongs to its topic alone. After an @ stands the built-in domain that its context would show.
topics:
  battle: siege skirmish ambush onslaught invade besiege truce combat assault conquer crusade surrender offensive@WAR campaign@WAR
  troops: battalion regiment infantry cavalry soldier garrison platoon legion vanguard mercenary
  weapons: ammunition arsenal bayonet cannon dagger grenade missile rifle artillery torpedo bullet spear shell@WAR fire@WAR
  roads: avenue crossroads detour highway lane milestone roadblock route signpost trail footpath shortcut
  travel: pilgrimage trek voyage wander destination itinerary expedition traveller odyssey roam
  ships: anchor@JOURNEY capsize helm keel mast rudder shipwreck aground flagship schooner lifeboat overboard sail
  vehicles: brake derail locomotive wagon truck bandwagon carriage tram chauffeur bicycle
  illness: cancer contagion epidemic fever infect malady symptom tumour ulcer virus fester ailing plague
  medicine: antidote cure diagnose dose heal prescription remedy surgery therapy vaccine bandage pill
  madness: insane lunatic deranged delirium mania paranoid madhouse crazy hysteria psychotic
  body: artery backbone elbow shoulder lung muscle sinew spine stomach throat limb vein arm@BODY chest@BODY
  sleep: awaken doze slumber drowsy dormant nap snore sleepwalk wake@BODY
  flames: blaze ember ignite inferno kindle scorch smoulder bonfire extinguish spark wildfire burn match@FIRE fire@FIRE
  heat: warm hot sweltering lukewarm overheat torrid warmth heated
  cold: chill freeze frosty icy frigid frozen cool icicle frost
  light: beacon gleam glimmer glow illuminate radiant shine dazzle lantern sparkle bright beam@LIGHT light@LIGHT
  dark: gloom murky shadow darken dusk dim shade twilight blackness benighted
  seeing: blind glimpse gaze myopic lens perspective visible blur focus glance stare foresee
  rivers: stream torrent trickle cascade tributary flood overflow gush brook waterfall dam@WATER current@WATER spring@WATER
  sea: tide wave ocean surf undertow billow ebb seabed riptide
  liquid: pour leak seep drip soak drench spill splash saturate ooze
  storms: gale hurricane tempest thunder lightning whirlwind blizzard squall cloud drizzle fog breeze hail@WEATHER wind@WEATHER
  seasons: autumn summer wintry midwinter springtime vernal winter spring@WEATHER
  quakes: earthquake volcano avalanche landslide erupt aftershock seismic tsunami
  plants: blossom bud sprout wither thorn foliage sapling bloom twig wilt stem oak root bark@PLANT
  farming: harvest sow reap plough cultivate crop fertile fallow irrigate prune orchard weed
  beasts: wolf lion tiger fox sheep hound lair prowl predator fang herd snarl bear@ANIMAL bark@ANIMAL
  birds: eagle hawk dove vulture nest feather roost fledgling plumage sparrow talon peck
  insects: swarm locust wasp hive parasite cockroach larva hornet moth termite
  horses: bridle gallop rein saddle stallion spur trot stirrup canter harness
  houses: cornerstone pillar scaffold foundation roof ceiling edifice brick buttress architect threshold demolish beam@BUILDING
  machines: cog gear engine lever piston mechanism clockwork pump turbine valve lubricate overhaul
  tools: hammer chisel screwdriver drill pliers anvil crowbar toolkit spanner
  computers: reboot software hardware download debug algorithm program bandwidth
  cloth: weave thread tapestry unravel fabric stitch embroider yarn knit seam fray@CLOTH spin@CLOTH
  clothes: cloak veil garment robe coat sleeve glove hat gown jacket
  money: debt bankrupt invest dividend currency loan mortgage profit spend wage coin cash bank@COMMERCE
  trade: bargain sell buy merchant haggle auction customer peddle marketplace price
  sport: referee marathon goalpost champion teammate tournament sprint umpire stadium athlete match@GAME
  gambling: wager jackpot dice lottery casino bet poker roulette gamble stake@GAME
  chess: pawn checkmate gambit stalemate endgame chessboard
  eating: devour swallow digest feast gobble nibble appetite hunger starve chew banquet
  cooking: simmer recipe bake stew roast ingredient oven marinate fry concoct
  taste: bitter sweet sour spicy bland savoury flavour salty tasty
  prison: cage dungeon jail shackle fetter captive handcuff imprison manacle inmate cell@CONFINEMENT
  slavery: enslave bondage serf servitude emancipate slave
  crime: thief steal rob burglar swindle smuggle bandit loot kidnap pickpocket
  courts: verdict jury trial acquit convict prosecute witness plead defendant tribunal charge@LAW
  kin: father mother sibling cousin orphan daughter ancestor heir parent brotherhood
  marriage: bride divorce wedding honeymoon spouse betroth marry husband
  birth: infancy newborn pregnant embryo midwife cradle gestation born
  death: corpse funeral tomb coffin bury graveyard perish epitaph die
  religion: worship sacred altar saint sermon prophet baptize gospel sin prayer heresy priest
  magic: wizard enchant sorcery wand conjure bewitch witch hex spell@SUPERNATURAL
  monsters: vampire ghost ogre zombie phantom haunt demon goblin
  music: chorus symphony melody orchestra crescendo chord trumpet violin rhythm harmony note@SOUND
  noise: roar echo clamour din loud deafening rumble clatter
  theatre: actor backstage rehearse audience farce encore melodrama puppet playwright script stage@STORY
  books: chapter page preface footnote novel saga author narrative paragraph fable
  painting: canvas portrait sketch palette easel brushstroke mural painter fresco
  up: ascend climb soar rise skyrocket elevate uplift summit pinnacle peak
  down: plummet descend plunge slump tumble sink fall nosedive abyss downhill
  loads: burden heavy weigh overload millstone laden weighty cumbersome encumber bear@WEIGHT light@WEIGHT
  dirt: filth stain grime sewage pollute garbage rot muck taint squalid
  cleaning: cleanse scrub purify wash rinse mop spotless launder
  space: orbit galaxy comet planet eclipse constellation meteor lunar cosmic
  metals: iron steel gold silver brass copper alloy bronze lead@MATERIAL
  stone: granite marble flint boulder pebble diamond crystal slate
  land: mountain valley desert cliff canyon hill plateau wilderness terrain island
  vessels: bottle bucket barrel box brim lid empty fill basket jug
  ties: knot bond link glue rope fasten attach tether
  blows: smash shatter crush bruise punch wound batter stab fracture slap
  pushing: shove drag tug thrust pull nudge propel haul
  strength: sturdy fragile feeble robust frail mighty brittle flimsy
  royalty: king throne crown empire reign queen monarch tyrant sovereign
  chemistry: catalyst formula laboratory molecule experiment equation litmus distil
  other: take give make get put keep hold come go long big small wide point thing part side close open soft smooth rough narrow round slow quick turn say tell call find follow meet leave set form area edge lazy proud shy polite policy percent committee decide issue yesterday important example various opinion method recent explain similar

# A domain has its examples, and then the topics whose words belong to it.
tuning:
  - WAR: [[battle, army, attack], [battle, troops, weapons]]
    JOURNEY: [[path, step, travel], [roads, travel, ships, vehicles]]
    HEALTH: [[disease, doctor, sick], [illness, medicine, madness]]
    BUILDING: [[build, wall, house], [houses]]
  - SEAFARING: [[ship, captain, steer, harbour], [ships]]
    GAMBLING: [[odds, cards, bluff], [gambling]]
    THEATRE: [[drama, scene, curtain], [theatre]]
    BIRDS: [[wing, crow, owl], [birds]]
  - NATURE: [[tree, river, storm, animal, mountain], [plants, rivers, sea, storms, seasons, quakes, beasts, birds, insects, land]]
    TECHNOLOGY: [[machine, computer, tool, motor], [machines, tools, computers]]
  - HEAT: [[flame, fire, boiling], [flames, heat]]
    COLD: [[ice, cold, snow], [cold]]
    LIGHT: [[sun, lamp, brilliant], [light]]
    DARKNESS: [[dark, night, black], [dark]]
  - RELIGION: [[god, church, holy], [religion]]
    FAMILY: [[brother, child], [kin, marriage]]
    FOOD: [[eat, bread, cook, delicious], [eating, cooking, taste]]
    MONEY: [[pay, cost, owe], [money, trade]]
    SPORTS: [[team, score, race], [sport]]
  - LIQUID: [[water, flow], [rivers, sea, liquid]]
  - A1: [[fighting, soldiers, guns], [battle, troops, weapons]]
    A2: [[seeds, growing, flowers, gardens], [plants, farming]]
    A3: [[chains, locked up, prisoners], [prison, slavery]]
    A4: [[songs, drums, tunes], [music]]
  - UP: [[high, lift, top], [up]]
    DOWN: [[low, drop, bottom], [down]]
    CONTAINER: [[full, contain, vessel], [vessels]]
    FORCE: [[push, pressure, force], [pushing]]
  - CRIME: [[criminal, theft, murder], [crime]]
    MEDICINE: [[treatment, drug, hospital], [medicine]]
    TEXTILES: [[wool, sew, loom], [cloth]]
    ASTRONOMY: [[star, moon], [space]]
    WEATHER: [[rain, storm, sunny], [storms, seasons]]
  - ANIMALS: [[dog, snake, beast, fly], [beasts, birds, insects, horses]]
    DEATH: [[dead, grave, mourn], [death]]
    PURITY AND DIRT: [[clean, dirty, pure], [dirt, cleaning]]
    VISION: [[see, look, eye], [seeing]]
held_out:
  - CONFLICT: [[fight, enemy, weapon, defend], [battle, troops, weapons]]
    PLANTS: [[grow, seed, flower], [plants, farming]]
    WATER: [[river, drown, wet], [rivers, sea, liquid]]
    MACHINE: [[motor, wheel, mechanical], [machines, tools]]
  - DISEASE: [[sick, infection, germ], [illness]]
    NATURAL DISASTER: [[storm, tremor, catastrophe], [quakes, storms]]
    VERMIN: [[insect, flea, infest], [insects]]
    BURDEN: [[load, weight, carry], [loads]]
  - LIFE IS A JOURNEY: [[road, journey, crossing], [roads, travel, ships, vehicles]]
    LIFE IS A GAME: [[play, win, lose, player], [sport, gambling, chess]]
    LIFE IS A STORY: [[tale, book, hero], [books, theatre]]
  - HORSEMANSHIP: [[horse, ride, mare], [horses]]
    COOKERY: [[boil, kitchen, cook], [cooking]]
    MAGIC: [[magician, curse, potion], [magic]]
    MONARCHY: [[prince, royal, kingdom], [royalty]]
    CLOTHING: [[dress, wear, shirt], [clothes]]
  - WAR: [[battle, army], [battle, troops, weapons]]
  - B1: [[flames, burning, ashes], [flames]]
    B2: [[judges, lawyers, sentenced], [courts]]
    B3: [[bones, hearts, hands], [body]]
    B4: [[painted, pictures, colours], [painting]]
  - COMMERCE: [[market, purchase, money], [money, trade]]
    CONSTRUCTION: [[construct, tower, collapse], [houses]]
    CAPTIVITY: [[prison, chain, trap], [prison, slavery]]
    SUPERNATURAL: [[god, devil, monster, magic], [religion, magic, monsters]]
    SOUND: [[noise, music, sing], [music, noise]]
  - LIGHT AND DARK: [[sunshine, night, candle, darkness], [light, dark]]
    VERTICALITY: [[high, low, raise, drop], [up, down]]
    TEMPERATURE: [[heat, cold], [heat, cold]]
    VIOLENCE: [[hit, break, hurt], [blows]]
  - GEOGRAPHY: [[landscape, peninsula, ridge], [land]]
    MINERALS: [[rock, metal, gem], [metals, stone]]
    SLEEP: [[asleep, dream, awake], [sleep]]
    KINSHIP: [[son, sister, family, wife], [kin, marriage]]
    INSANITY: [[mad, lunacy], [madness]]
    SCIENCE: [[chemical, test tube, physics], [chemistry]]
  - THE SEA: [[sea, boat, sailor, shore], [sea, ships]]
    AGRICULTURE: [[farm, field, wheat], [farming]]
    LIFE CYCLE: [[birth, baby, death, old age], [birth, death]]
